//! Faults planted in correct output, each of which validation must catch.
