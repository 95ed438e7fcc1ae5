//! The typed intermediate representation shared by every terashift stage.
