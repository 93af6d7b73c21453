//! Internal to leadscore: mocks and builders for its tests
