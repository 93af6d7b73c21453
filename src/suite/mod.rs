//! The leads and measures by which a model is judged.
