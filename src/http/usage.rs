//! `GET /v1/lead-scoring/usage`
