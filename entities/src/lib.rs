//! Internal to leadscore: models, queries and transactions
