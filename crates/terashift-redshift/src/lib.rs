//! Prints the terashift IR as Redshift SQL, PL/pgSQL and RSQL.
