//! Uploads a finished release.
