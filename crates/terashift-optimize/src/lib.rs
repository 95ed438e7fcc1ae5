//! Chooses Redshift distribution, sort keys and encodings from workload evidence.
