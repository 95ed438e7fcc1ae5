//! Moves rows between slices. As in Redshift, the steps below an exchange finish before those above it start.

use std::fmt;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use datafusion::arrow::array::{RecordBatch, RecordBatchOptions, UInt32Array};
use datafusion::arrow::compute::{concat_batches, take_arrays};
use datafusion::common::runtime::SpawnedTask;
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::error::{DataFusionError, Result};
use datafusion::execution::memory_pool::{MemoryConsumer, MemoryReservation};
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_plan::execution_plan::apply_expression_roots;
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::{
    DisplayAs, DisplayFormatType, ExecutionPlan, ExecutionPlanProperties, PlanProperties,
};
use futures::future::{BoxFuture, Shared, try_join_all};
use futures::{FutureExt, StreamExt, TryFutureExt, stream};
use itertools::Itertools;

use super::{Expression, Meter, Plan, unordered};
use crate::storage::{BATCH_ROWS, bytes_of, hash_rows, slice_of};

#[derive(Clone, Debug)]
pub enum Route {
    /// Each row to the slice that its key hashes to.
    Hash(Vec<Expression>),
    /// Every row to every node. Nodes share this process's memory, so they read one copy.
    Broadcast,
    /// Every row to the first slice.
    OneSlice,
    /// Every row to the leader node, slice after slice.
    Leader,
    /// The branches of a union, each stream to the slice where it already is.
    Stay(Arc<[usize]>),
}

/// The batches that each output stream is yet to take, and the memory that they hold.
struct Delivery {
    inboxes: Vec<Mutex<Vec<RecordBatch>>>,
    memory: MemoryReservation,
}

type Pending = Shared<BoxFuture<'static, Result<Arc<Delivery>, Arc<DataFusionError>>>>;

pub struct ExchangeExec {
    input: Plan,
    route: Route,
    meter: Arc<Meter>,
    properties: Arc<PlanProperties>,
    delivery: OnceLock<Pending>,
}

impl ExchangeExec {
    pub fn plan(input: Plan, route: Route, meter: Arc<Meter>) -> Plan {
        let streams = match route {
            Route::Hash(_) | Route::Stay(_) => meter.cluster.slices(),
            Route::Broadcast | Route::OneSlice | Route::Leader => 1,
        };
        let properties = unordered(input.schema(), streams);
        Arc::new(Self { input, route, meter, properties, delivery: OnceLock::new() })
    }

    /// Runs every input stream as its own task.
    fn start(&self, context: Arc<TaskContext>) -> Pending {
        let memory = MemoryConsumer::new("exchange").register(context.memory_pool());
        let inboxes = std::iter::repeat_with(Mutex::default)
            .take(self.properties.partitioning.partition_count());
        let delivery = Arc::new(Delivery { inboxes: inboxes.collect(), memory });
        let senders = (0..self.input.output_partitioning().partition_count()).map(|from| {
            let sender = Sender { from, route: self.route.clone(), meter: self.meter.clone() };
            let (input, context, delivery) =
                (self.input.clone(), context.clone(), delivery.clone());
            async move { sender.drain(input.execute(from, context)?, &delivery.memory).await }
        });
        let senders = senders.collect_vec();
        let delivered = async move {
            let sent = match <[_; 1]>::try_from(senders) {
                Ok([only]) => vec![only.await?],
                Err(senders) => try_join_all(senders.into_iter().map(spawned)).await?,
            };
            for (to, batch) in sent.into_iter().flatten() {
                delivery.inboxes[to].lock().unwrap_or_else(PoisonError::into_inner).push(batch);
            }
            Ok(delivery)
        };
        delivered.map_err(Arc::new).boxed().shared()
    }
}

async fn spawned<T: Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    SpawnedTask::spawn(work)
        .await
        .map_err(|error| DataFusionError::ExecutionJoin(Box::new(error)))?
}

struct Sender {
    from: usize,
    route: Route,
    meter: Arc<Meter>,
}

impl Sender {
    /// Every batch of the input with the stream that it goes to.
    async fn drain(
        self,
        mut input: SendableRecordBatchStream,
        memory: &MemoryReservation,
    ) -> Result<Vec<(usize, RecordBatch)>> {
        let mut sent = Vec::new();
        while let Some(batch) = input.next().await.transpose()? {
            let bytes = batch_bytes(&batch);
            memory.try_grow(bytes)?;
            let mut to = 0;
            match &self.route {
                Route::Hash(key) => {
                    self.scatter(&batch, key, &mut sent)?;
                    continue;
                }
                Route::Broadcast => self.meter.broadcast(bytes),
                Route::OneSlice => self.meter.sent(self.from, 0, batch.num_rows(), bytes),
                Route::Stay(slices) => to = slices[self.from],
                Route::Leader => {}
            }
            sent.push((to, batch));
        }
        Ok(sent)
    }

    fn scatter(
        &self,
        batch: &RecordBatch,
        key: &[Expression],
        sent: &mut Vec<(usize, RecordBatch)>,
    ) -> Result<()> {
        let rows = batch.num_rows();
        let key: Vec<_> =
            key.iter().map(|part| part.evaluate(batch)?.into_array(rows)).try_collect()?;
        let slices = self.meter.cluster.slices();
        let mut picks = vec![Vec::new(); slices];
        for (hash, row) in hash_rows(&key, rows)?.into_iter().zip(0_u32..) {
            picks[slice_of(hash, slices)].push(row);
        }
        for (to, pick) in picks.into_iter().enumerate().filter(|(_, pick)| !pick.is_empty()) {
            let options = RecordBatchOptions::new().with_row_count(Some(pick.len()));
            let columns = take_arrays(batch.columns(), &UInt32Array::from(pick), None)?;
            let part = RecordBatch::try_new_with_options(batch.schema(), columns, &options)?;
            self.meter.sent(self.from, to, part.num_rows(), batch_bytes(&part));
            sent.push((to, part));
        }
        Ok(())
    }
}

/// Rows without columns still count, or nothing would stop an endless run of them.
fn batch_bytes(batch: &RecordBatch) -> usize {
    batch.columns().iter().map(|column| bytes_of(column)).sum::<usize>().max(batch.num_rows())
}

/// Hands out one stream's batches, joining small ones and giving back their memory.
fn receive(delivery: Arc<Delivery>, stream: usize) -> impl Iterator<Item = Result<RecordBatch>> {
    let inbox = std::mem::take(
        &mut *delivery.inboxes[stream].lock().unwrap_or_else(PoisonError::into_inner),
    );
    inbox.into_iter().peekable().batching(move |inbox| {
        let mut parts = vec![inbox.next()?];
        let mut rows = parts[0].num_rows();
        while let Some(part) = inbox.next_if(|part| rows + part.num_rows() <= BATCH_ROWS) {
            rows += part.num_rows();
            parts.push(part);
        }
        delivery
            .memory
            .shrink(parts.iter().map(batch_bytes).sum::<usize>().min(delivery.memory.size()));
        Some(match parts.as_slice() {
            [only] => Ok(only.clone()),
            _ => concat_batches(parts[0].schema_ref(), &parts).map_err(DataFusionError::from),
        })
    })
}

impl fmt::Debug for ExchangeExec {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "ExchangeExec: {:?}", self.route)
    }
}

impl DisplayAs for ExchangeExec {
    fn fmt_as(&self, _: DisplayFormatType, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl ExecutionPlan for ExchangeExec {
    fn name(&self) -> &str {
        "ExchangeExec"
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        &self.properties
    }

    fn children(&self) -> Vec<&Plan> {
        vec![&self.input]
    }

    fn apply_expressions(
        &self,
        visit: &mut dyn FnMut(&Expression) -> Result<TreeNodeRecursion>,
    ) -> Result<TreeNodeRecursion> {
        match &self.route {
            Route::Hash(key) => apply_expression_roots(key, visit),
            _ => Ok(TreeNodeRecursion::Continue),
        }
    }

    fn with_new_children(self: Arc<Self>, mut children: Vec<Plan>) -> Result<Plan> {
        Ok(Self::plan(children.swap_remove(0), self.route.clone(), self.meter.clone()))
    }

    fn execute(
        &self,
        stream: usize,
        context: Arc<TaskContext>,
    ) -> Result<SendableRecordBatchStream> {
        let pending = self
            .delivery
            .get_or_init(|| self.start(context))
            .clone()
            .map_err(DataFusionError::Shared);
        let batches = pending
            .map_ok(move |delivery| stream::iter(receive(delivery, stream)))
            .try_flatten_stream();
        Ok(Box::pin(RecordBatchStreamAdapter::new(self.schema(), batches)))
    }
}
