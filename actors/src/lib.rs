//! Internal to leadscore: the actors that admit, score, record and notify

mod outbound;
