//! Internal to leadscore: typed, validated settings
