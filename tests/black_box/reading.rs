//! How rules read chats and CRM values.
