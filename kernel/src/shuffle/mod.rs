//! The one shuffle: partition, combine, store, group and sort. It knows records and partitions,
//! and nothing of vertices, attempts or the language that user functions are written in.

mod big_sum;
mod combine;
mod evictable;
mod exact_sum;
mod group;
mod placement;
mod segment;
mod store;
mod writer;

pub use combine::{Combiner, Extreme, FoldWith, Sum};
pub use evictable::EvictableReservation;
pub use exact_sum::ExactSum;
pub use group::{Groups, Runs, check_working_room, concat};
pub use placement::{PartitionFn, Placement};
pub use segment::{Batch, Piece, Segment};
pub use store::{Keep, Lease, Shelf, Store, Stored};
pub use writer::{BATCH_ROWS, Writer};
