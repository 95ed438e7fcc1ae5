//! Runs Redshift SQL on a vectorized, massively parallel core built on DataFusion.
