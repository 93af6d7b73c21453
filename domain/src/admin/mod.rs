//! The decisions behind the admin pages: who may log in, how often they may try, and what a page highlights.

mod credentials;
mod highlight;
mod throttle;
mod token;

pub use credentials::{InvalidPassword, InvalidUsername, Password, PasswordHash, Username};
pub use highlight::{Span, highlight};
pub use throttle::{ATTEMPT_WINDOW, Attempts, Counter, DevicePass};
pub use token::{SESSION_LIFETIME, Token, TokenHash};
