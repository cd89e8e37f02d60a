//! What the GitHub Actions workflows ask of Slipway.
