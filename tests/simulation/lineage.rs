//! RDD jobs, for the parts of the master that only they reach: skipped stages, caches that stand
//! in for edges, and stages that are listed only after a loss.

use crate::job::{one_in, pick};
use crate::ledger::Ledger;
use crate::run::{MOST_NOTICES, describe};
use crate::verdict::check_progress;
use dagling::rdd::Rdd;
use dagling::{Fault, Notice, Session, SessionOptions};
use fastrand::Rng;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// Every RDD here holds each of these as a value exactly once, under whatever key.
const IDS: std::ops::Range<u32> = 0..8;
/// More stages than a job lists when it has no need to run them.
const LONG_LINEAGE: u32 = 70;

pub struct LineageSimulation {
    session: Session,
    rng: RefCell<Rng>,
    faults_left: Cell<u32>,
    ledger: RefCell<Ledger>,
    notices: RefCell<Vec<Notice>>,
    /// The session keeps a listener's panic from its caller, so this stays true after one.
    hearing: Cell<bool>,
}

impl LineageSimulation {
    pub fn new(seed: u64) -> Rc<Self> {
        let mut rng = Rng::with_seed(seed);
        let options = SessionOptions {
            seed,
            containers: rng.u32(1..=3),
            slots_per_container: rng.u32(1..=2),
            max_failed_attempts: 100,
            speculation: one_in(&mut rng, 3),
            faults: Vec::from_iter(one_in(&mut rng, 4).then(|| Fault::random(0.3))),
            ..SessionOptions::default()
        };
        Rc::new(Self {
            session: Session::new(options).unwrap(),
            rng: RefCell::new(rng),
            faults_left: Cell::new(0),
            ledger: RefCell::default(),
            notices: RefCell::default(),
            hearing: Cell::new(false),
        })
    }

    pub fn play(self: &Rc<Self>) {
        self.session.check_invariants();
        let (this, options) = (Rc::downgrade(self), self.session.config());
        self.session
            .subscribe(move |notice| this.upgrade().unwrap().hear(notice, &options))
            .unwrap();
        let rng = &mut self.rng.borrow_mut().fork();
        let source =
            self.session.spark_context().parallelize(IDS.map(|id| (id, id)), rng.u32(1..=3));
        let mut made = vec![source];
        if one_in(rng, 100) {
            made[0] = (0..LONG_LINEAGE).fold(made[0].clone(), |rdd, _| rekey(&rdd, false, 1));
            made[0].collect().unwrap();
        }
        for _ in 0..rng.u32(1..6) {
            let parent = &made[made.len().saturating_sub(pick(rng, &[1, 1, 2, 3]))];
            let by_id = |rdd: &Rdd<(u32, u32)>| rdd.map(|(key, id)| (id, key));
            let rdd = match rng.u32(..4) {
                0 => {
                    let joined = by_id(parent).join(&by_id(&made[rng.usize(..made.len())]), 2);
                    joined.map(|(id, (key, _))| (key, id))
                }
                kind => rekey(parent, kind == 1, rng.u32(1..=3)),
            };
            made.push(if one_in(rng, 3) { rdd.cache() } else { rdd });
            for _ in 0..rng.u32(..3) {
                self.faults_left.set(rng.u32(..3));
                let rdd = &made[made.len().saturating_sub(pick(rng, &[1, 1, 2]))];
                let mut ids = rdd.values().collect().unwrap();
                ids.sort();
                assert_eq!(ids, Vec::from_iter(IDS));
            }
        }
        assert!(!self.hearing.get(), "a check failed in the listener");
        self.ledger.borrow().assert_all_ended();
        self.session.purge(0).unwrap();
        let metrics = self.session.metrics();
        assert_eq!((metrics.busy_slots, metrics.stored_bytes), (0, 0));
    }

    fn hear(&self, notice: &Notice, options: &SessionOptions) {
        if self.hearing.replace(true) {
            return self.session.kill_all();
        }
        self.notices.borrow_mut().push(notice.clone());
        assert!(self.notices.borrow().len() < MOST_NOTICES, "it does not end");
        self.ledger.borrow_mut().enter(notice, options);
        let (rng, metrics) = (&mut *self.rng.borrow_mut(), self.session.metrics());
        if let Notice::Attempt { dag_id, .. } | Notice::Dag { dag_id, .. } = notice {
            let status = self.session.dag_client(dag_id).unwrap().dag_status(&[]);
            check_progress(&status.unwrap(), &metrics);
        }
        if self.faults_left.get() > 0 && one_in(rng, 12) {
            self.faults_left.set(self.faults_left.get() - 1);
            let container = metrics.containers_launched.saturating_sub(rng.u32(1..=4));
            let fault = if one_in(rng, 4) {
                Fault::restart_master(10)
            } else {
                Fault::kill_container(container)
            };
            // One that can be seen to miss is refused.
            drop(self.session.inject(fault));
        }
        self.hearing.set(false);
    }

    pub fn story(&self) -> String {
        Vec::from_iter(self.notices.borrow().iter().map(describe)).join("\n")
    }
}

/// Shuffles by new keys, which if `fickle` differ on every attempt.
fn rekey(rdd: &Rdd<(u32, u32)>, fickle: bool, partitions: u32) -> Rdd<(u32, u32)> {
    let turn = Cell::new(0);
    let next = move |key: u32| if fickle { turn.replace(turn.get() + 1) % 5 } else { key + 1 };
    rdd.map(move |(key, id)| (next(key), id)).partition_by(partitions)
}
