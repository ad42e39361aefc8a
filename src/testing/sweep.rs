use super::compare::compare_answers;
use super::numbers::Agreement;
use super::scratch::ScratchFiles;
use super::search::{Cause, Outcome, Search, Summary};
use crate::error::bad_input;
use crate::files::{DiskFiles, Files};
use crate::session::guarded;
use crate::{Perturb, Result, Session, SessionOptions};
use std::fmt::Debug;
use std::path::Path;
use std::rc::Rc;

/// Sweeps a job with the default settings. See [`Sweep::run`].
pub fn sweep<T: Debug>(job: impl FnMut(&Session) -> Result<T>) -> Result<SweepReport<T>> {
    Sweep::default().run(job)
}

/// The settings of a sweep.
#[derive(Clone, Default)]
pub struct Sweep {
    runs: Option<u32>,
    seed: u32,
    vary: Option<Vec<Cause>>,
    session: SessionOptions,
    files: Option<Rc<dyn Files>>,
}

/// What one run of a job gave.
#[derive(Clone, Debug, PartialEq)]
pub struct Run<T> {
    pub answer: T,
    /// The path and text of each file, in the order they were saved.
    pub saved: Vec<(String, String)>,
}

#[derive(Clone, Debug)]
#[must_use = "a sweep that finds a difference does not fail by itself; call assert_ok"]
pub struct SweepReport<T> {
    /// The varied runs up to the first difference. Those that shrank it are not counted.
    pub runs: u32,
    /// The finding in one sentence, followed by any limitations.
    pub message: String,
    /// What the sweep could not vary or compare, each as a sentence. Empty after a finding.
    pub limitations: Vec<String>,
    pub counterexample: Option<Counterexample<T>>,
}

#[derive(Clone, Debug)]
pub struct Counterexample<T> {
    pub cause: Cause,
    /// `Session::new(options)` replays it.
    pub options: SessionOptions,
    /// The plain run.
    pub expected: Run<T>,
    /// The varied run, or the message of its error or panic.
    pub actual: Result<Run<T>, String>,
}

impl<T> SweepReport<T> {
    pub fn ok(&self) -> bool {
        self.counterexample.is_none()
    }

    /// Whether there is no counterexample, but a bug could be hidden by one of the `limitations`.
    pub fn inconclusive(&self) -> bool {
        !self.limitations.is_empty()
    }

    /// Panics with the finding and what replays it, if there is one.
    #[track_caller]
    pub fn assert_ok(&self)
    where
        T: Debug,
    {
        if let Some(Counterexample { options, expected, actual, .. }) = &self.counterexample {
            let (message, perturb) = (&self.message, &options.perturb);
            panic!(
                "{message}\nexpected: {expected:?}\n  actual: {actual:?}\n perturb: {perturb:?}"
            );
        }
    }
}

impl Sweep {
    /// How many varied runs are compared with the plain one. The default is 100.
    pub fn runs(self, runs: u32) -> Self {
        Self { runs: Some(runs), ..self }
    }

    /// Chooses the variations. The job's own random numbers follow the session's seed.
    pub fn seed(self, seed: u32) -> Self {
        Self { seed, ..self }
    }

    /// What may vary; by default partitioning, order and faults.
    pub fn vary(self, causes: impl IntoIterator<Item = Cause>) -> Self {
        Self { vary: Some(causes.into_iter().collect()), ..self }
    }

    /// The options of every run's session.
    pub fn session(self, session: SessionOptions) -> Self {
        Self { session, ..self }
    }

    /// What the runs read, in place of the disk. What they save stays in memory either way.
    pub fn files(self, files: Rc<dyn Files>) -> Self {
        Self { files: Some(files), ..self }
    }

    /// Looks for a partitioning, an order of values or a fault under which `job` gives another
    /// answer, and shrinks what it finds. Answers and saved lines are compared as by
    /// [`same_answer`](super::same_answer).
    /// An error or a panic is passed on from the plain run, and is a finding in any other.
    pub fn run<T: Debug>(&self, job: impl FnMut(&Session) -> Result<T>) -> Result<SweepReport<T>> {
        self.search(job, |expected, actual| {
            // Directories are matched in the order they were saved, as a job may name a new one each time.
            let saved = [expected, actual].map(|run| group_lines_by_directory(&run.saved));
            if saved[0].len() != saved[1].len() {
                return Outcome::Different;
            }
            let files = saved[0].iter().zip(&saved[1]).map(|(a, b)| compare_answers(a, b));
            match files.fold(compare_answers(&expected.answer, &actual.answer), Agreement::worse) {
                Agreement::Same => Outcome::Same,
                Agreement::Cancellation(example) | Agreement::Ambiguous(example) => {
                    Outcome::Ambiguous(example)
                }
                Agreement::Different => Outcome::Different,
            }
        })
    }

    /// The same, where `agree` is given the plain run and a varied one.
    pub fn run_comparing<T>(
        &self,
        job: impl FnMut(&Session) -> Result<T>,
        mut agree: impl FnMut(&Run<T>, &Run<T>) -> bool,
    ) -> Result<SweepReport<T>> {
        self.search(job, |expected, actual| match agree(expected, actual) {
            true => Outcome::Same,
            false => Outcome::Different,
        })
    }

    fn search<T>(
        &self,
        mut job: impl FnMut(&Session) -> Result<T>,
        mut compare: impl FnMut(&Run<T>, &Run<T>) -> Outcome,
    ) -> Result<SweepReport<T>> {
        if self.runs == Some(0) {
            return Err(bad_input!("a sweep needs 1 run or more"));
        }
        let allowed = [Cause::Partitioning, Cause::Order, Cause::Faults]
            .map(|cause| self.vary.as_ref().is_none_or(|vary| vary.contains(&cause)));
        let with = |perturb| SessionOptions { perturb: Some(perturb), ..self.session.clone() };
        let mut run = |session: &Session| -> Result<Run<T>> {
            let real = self.files.clone().unwrap_or_else(|| Rc::new(DiskFiles));
            let scratch = Rc::new(ScratchFiles::new(real));
            session.set_files(scratch.clone());
            Ok(Run { answer: job(session)?, saved: scratch.saved() })
        };
        let first = Closing(Session::new(with(Perturb::default()))?);
        let mut search = Search::new(&first.0, self.runs, self.seed, allowed);
        let expected = run(&first.0)?;
        drop(first);
        let mut found = None;
        while let Some(options) = search.propose().map(with) {
            let session = Closing(Session::new(options.clone())?);
            let actual = guarded(|| run(&session.0))
                .map_err(|panic| panic.message)
                .and_then(|ended| ended.map_err(|error| error.to_string()));
            let outcome = match &actual {
                // A probe changes what the job observes, which the user's comparison may rely on.
                Ok(actual) if search.is_probing() => {
                    guarded(|| compare(&expected, actual)).unwrap_or(Outcome::Different)
                }
                Ok(actual) => compare(&expected, actual),
                Err(_) => Outcome::Failed,
            };
            if search.tell(outcome) {
                found = Some((options, actual));
            }
        }
        let Summary { cause, message, limitations } = search.summarize();
        let counterexample = (cause.zip(found)).map(|(cause, (options, actual))| Counterexample {
            cause,
            options,
            expected,
            actual,
        });
        Ok(SweepReport { runs: search.runs, message, limitations, counterexample })
    }
}

/// The lines of each saved directory. Which of its part files holds a line is not compared.
fn group_lines_by_directory(saved: &[(String, String)]) -> Vec<Vec<&str>> {
    let directories = saved.chunk_by(|a, b| Path::new(&a.0).parent() == Path::new(&b.0).parent());
    directories
        .map(|files| files.iter().flat_map(|(_, text)| text.split_terminator('\n')).collect())
        .collect()
}

/// A job's closures may hold its session, which only closing then frees.
struct Closing(Session);

impl Drop for Closing {
    fn drop(&mut self) {
        self.0.close();
    }
}
