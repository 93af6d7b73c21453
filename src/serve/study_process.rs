//! The child process in which a study is computed.
//!
//! Running out of memory in the daemon would lose every live run's V-Key, and a busy daemon would starve its heartbeat.
//! The child has no settings, database or network. It reads the study from standard input, and writes its findings to
//! standard output. The daemon logs its standard error, so nothing of a lead may go there.

use std::{
    io::{self, BufRead, Write},
    iter, mem, panic, process, thread,
};

use actors::{StudyProgram, StudyRecord as Record};
use analysis::study::{StoredRun, Study};
use anyhow::{Context, anyhow, bail};
use chrono::TimeDelta;
use domain::{
    lead::Snapshot, request::study::StudyLead, rules::ScoringConfig, values::endpoint::Environment,
};
use rustix::process::{Resource, Rlimit, getrlimit, nice, setrlimit};

pub const COMMAND: &str = "run-study";
/// Beside a busy daemon this gets about a tenth of a core. The lowest priority would get too little to meet its deadline.
const NICENESS: i32 = 10;

pub fn program() -> io::Result<StudyProgram> {
    // On Linux this path is the running binary also after an upgrade has replaced its file.
    let path = if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { std::env::current_exe()? };
    // Otherwise the allocator maps a gigabyte before the memory limit is set, and stays within that unchecked.
    let environment = vec![("MIMALLOC_ARENA_EAGER_COMMIT".into(), "0".into())];
    Ok(StudyProgram { path, arguments: vec![COMMAND.into()], environment })
}

pub fn run() -> anyhow::Result<()> {
    // A panic's message may quote a lead.
    panic::set_hook(Box::new(|panic| {
        panic.location().into_iter().for_each(|at| eprintln!("panicked at {at}"))
    }));
    let mut input = io::stdin().lock();
    let (Record::Study { judge_after_hours, started_at, max_memory }, rules) = Record::read(&mut input)?
    else {
        bail!("the input does not begin with a study");
    };
    yield_to_the_daemon(max_memory).context("cannot limit the process")?;

    let rules = (!rules.is_empty()).then(|| ScoringConfig::parse(&rules)).transpose();
    let rules = rules.map_err(|_| anyhow!("the stored rules are not valid"))?;
    let mut study = Study::new(rules, TimeDelta::hours(judge_after_hours.into()), started_at);
    add_leads(&mut study, input)?;
    exit_with_the_daemon();
    let mut output = io::stdout().lock();
    output.write_all(&serde_json::to_vec(&study.finish())?)?;
    Ok(output.flush()?)
}

fn yield_to_the_daemon(max_memory: usize) -> io::Result<()> {
    nice(NICENESS)?;
    // If the machine runs out of memory first, Linux then kills this process and not the daemon.
    _ = std::fs::write("/proc/self/oom_score_adj", "1000");
    let limit = Some(getrlimit(Resource::Data).maximum.unwrap_or(u64::MAX).min(max_memory as u64));
    setrlimit(Resource::Data, Rlimit { current: limit, maximum: limit })?;
    super::process::harden(Environment::Production)
}

fn add_leads(study: &mut Study, mut input: impl BufRead) -> anyhow::Result<()> {
    let mut next = Record::read(&mut input);
    loop {
        let lead = match next? {
            (Record::Lead, json) => {
                StudyLead::parse(&json).map_err(|_| anyhow!("a stored lead is not valid"))?
            }
            (Record::End, _) => return Ok(()),
            _ => bail!("expected a lead"),
        };
        next = Record::read(&mut input);
        let runs = iter::from_fn(|| {
            let Ok((Record::Run { created_at, ai_score, tokens }, _)) = next else { return None };
            let (_, snapshot) = mem::replace(&mut next, Record::read(&mut input)).ok()?;
            Some(Snapshot::parse(&snapshot).map(|snapshot| StoredRun {
                snapshot,
                created_at,
                ai_score,
                tokens,
            }))
        });
        // A damaged run is left out, and does not fail the study.
        let mut runs = runs.flatten();
        study.add(lead, &mut runs);
        runs.for_each(drop);
    }
}

/// The daemon holds standard input open, so its end means that the daemon has died.
fn exit_with_the_daemon() {
    _ = thread::Builder::new().spawn(|| {
        _ = io::copy(&mut io::stdin(), &mut io::sink());
        process::exit(1)
    });
}
