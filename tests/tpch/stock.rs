//! TPC-H on DataFusion as it comes, over in-memory tables: a second opinion, and the benchmark's baseline.

use std::sync::Arc;

use itertools::Itertools;
use terashift_engine::datafusion::arrow::array::{RecordBatch, StringArray};
use terashift_engine::datafusion::arrow::compute::cast;
use terashift_engine::datafusion::arrow::datatypes::SchemaRef;
use terashift_engine::datafusion::arrow::util::display::array_value_to_string;
use terashift_engine::datafusion::datasource::MemTable;
use terashift_engine::datafusion::execution::FunctionRegistry;
use terashift_engine::datafusion::functions::datetime::planner::DatetimeFunctionPlanner;
use terashift_engine::datafusion::prelude::{SessionConfig, SessionContext};
use tokio::runtime::Runtime;

use super::tpch::{self, Row};

pub struct Stock {
    context: SessionContext,
    runtime: Runtime,
}

impl Stock {
    pub fn load(scale: f64) -> Self {
        // As floats, query 6's bounds would miss rows.
        let config =
            SessionConfig::new().set_bool("datafusion.sql_parser.parse_float_as_decimal", true);
        let (partitions, batch_rows) = (config.target_partitions(), config.batch_size());
        let mut context = SessionContext::new_with_config(config);
        context.register_expr_planner(Arc::new(DatetimeFunctionPlanner)).unwrap();
        let stock = Self { context, runtime: Runtime::new().unwrap() };
        for (definition, (table, _)) in tpch::definitions().zip(tpch::TABLES) {
            stock.execute(definition);
            let schema = stock.context.deregister_table(table).unwrap().unwrap().schema();
            let mut batches = vec![Vec::new(); partitions];
            for (number, lines) in
                tpch::lines(table, scale).chunks(batch_rows).into_iter().enumerate()
            {
                batches[number % partitions].push(batch(&schema, &lines.collect_vec()));
            }
            stock
                .context
                .register_table(table, Arc::new(MemTable::try_new(schema, batches).unwrap()))
                .unwrap();
        }
        stock
    }

    pub fn run(&self, number: usize) -> Vec<Row> {
        let batches = tpch::statements(number).into_iter().flat_map(|sql| self.execute(&sql));
        let row = |batch: &RecordBatch, row| {
            let cells = batch.columns().iter();
            cells
                .map(|column| {
                    column.is_valid(row).then(|| array_value_to_string(column, row).unwrap())
                })
                .collect()
        };
        batches.flat_map(|batch| (0..batch.num_rows()).map(move |at| row(&batch, at))).collect()
    }

    fn execute(&self, sql: &str) -> Vec<RecordBatch> {
        self.runtime.block_on(async { self.context.sql(sql).await?.collect().await }).unwrap()
    }
}

fn batch(schema: &SchemaRef, lines: &[String]) -> RecordBatch {
    let mut rows = lines.iter().map(|line| line.split('|')).collect_vec();
    let columns = schema.fields().iter().map(|field| {
        cast(&rows.iter_mut().map(Iterator::next).collect::<StringArray>(), field.data_type())
            .unwrap()
    });
    RecordBatch::try_new(schema.clone(), columns.collect()).unwrap()
}
