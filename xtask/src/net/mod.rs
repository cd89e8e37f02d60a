//! The HTTP client, and checked downloads.
