//! Refuses a mapping that sends two databases to one schema, where their objects could clash.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use terashift_bind::Catalog;
use terashift_convert::{Options, is_in_another_database, redshift_schema};

use crate::{Config, Error, Result};

pub(super) fn check_distinct(catalog: &Catalog, options: &Options) -> Result<()> {
    let mut owners = FxHashMap::default();
    for database in
        catalog.objects().filter_map(|(_, object)| object.name.database.as_ref()).dedup()
    {
        let schema = redshift_schema(database, options);
        if is_in_another_database(&schema) {
            return Err(Error::Refused(format!(
                "{database} is mapped to {schema}, in another Redshift database, where deploy.sql cannot create its objects; exclude its files here, and convert them on their own"
            )));
        }
        if let Some(other) = owners.insert(schema.clone(), database) {
            return Err(Error::Refused(format!(
                "the databases {other} and {database} collide in the schema {schema}; give each its own under [schemas] in {}",
                Config::FILE_NAME
            )));
        }
    }
    Ok(())
}
