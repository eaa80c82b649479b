//! What both peers share: the job that the benchmark hands over, and the twin of its `Tally`.

use std::collections::HashMap;
use std::error::Error;
use std::io::{BufWriter, Write};
use std::str::FromStr;
use std::sync::Arc;

use rustls::pki_types::{CertificateDer, pem::PemObject};

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The fields of `Job` in bench/transport/job.hpp, given as `name=value` arguments.
pub struct Job {
    pub tls: bool,
    pub host: String,
    pub port: u16,
    pub target: String,
    pub ca_file: String,
    pub subscribe: String,
    pub connections: usize,
    pub messages: u64,
    pub warm_up: u64,
    pub duration_ns: u64,
    pub stamped: bool,
    pub spin: bool,
}

fn field<T: FromStr>(fields: &HashMap<String, String>, name: &str) -> Result<T> {
    let value = fields.get(name).and_then(|text| text.parse().ok());
    value.ok_or_else(|| format!("{name}= is missing or malformed").into())
}

impl Job {
    pub fn from_arguments() -> Result<Self> {
        let fields = std::env::args()
            .filter_map(|word| word.split_once('=').map(|(name, value)| (name.into(), value.into())))
            .collect();
        // SAFETY: alarm has no preconditions. It ends a peer that waits for a feed gone silent.
        unsafe { libc::alarm(field(&fields, "patience_s")?) };
        Ok(Self {
            tls: field(&fields, "tls")?,
            host: field(&fields, "host")?,
            port: field(&fields, "port")?,
            target: field(&fields, "target")?,
            ca_file: field(&fields, "ca_file")?,
            subscribe: field(&fields, "subscribe")?,
            connections: field(&fields, "connections")?,
            messages: field(&fields, "messages")?,
            warm_up: field(&fields, "warm_up")?,
            duration_ns: field(&fields, "duration_ns")?,
            stamped: field(&fields, "stamped")?,
            spin: field(&fields, "spin")?,
        })
    }

    pub fn tls_config(&self) -> Result<Arc<rustls::ClientConfig>> {
        let mut roots = rustls::RootCertStore::empty();
        roots.add_parsable_certificates(CertificateDer::pem_file_iter(&self.ca_file)?.flatten());
        #[allow(deprecated, reason = "ring is talaris's own default, and opens small records faster than aws-lc")]
        let provider = rustls::crypto::ring::default_provider();
        let config = rustls::ClientConfig::builder_with_provider(provider.into())
            .with_safe_default_protocol_versions()?
            .with_root_certificates(roots)
            .with_no_client_auth();
        Ok(Arc::new(config))
    }
}

fn nanoseconds(clock: libc::clockid_t) -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is a valid place to write to.
    unsafe { libc::clock_gettime(clock, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

fn checksum_of(payload: &[u8]) -> u64 {
    let (words, rest) = payload.as_chunks::<8>();
    let sum = words.iter().fold(payload.len() as u64, |sum, word| sum.wrapping_add(u64::from_le_bytes(*word)));
    rest.iter().fold(sum, |sum, byte| sum.wrapping_add(u64::from(*byte)))
}

pub struct Tally<'a> {
    job: &'a Job,
    deadline: u64,
    messages: u64,
    checksum: u64,
    cpu_at_start: u64,
    latencies: Vec<u64>,
}

impl<'a> Tally<'a> {
    pub fn new(job: &'a Job) -> Self {
        // Filled and emptied, so that no page is first touched during the run.
        let mut latencies = vec![1; if job.stamped { job.messages as usize } else { 0 }];
        latencies.clear();
        let deadline = nanoseconds(libc::CLOCK_MONOTONIC) + job.duration_ns;
        Self { job, deadline, messages: 0, checksum: 0, cpu_at_start: 0, latencies }
    }

    #[inline]
    pub fn take(&mut self, payload: &[u8]) {
        if self.job.stamped && self.messages >= self.job.warm_up {
            let now = nanoseconds(libc::CLOCK_MONOTONIC);
            let due = payload[..16].iter().fold(0, |due, digit| due << 4 | u64::from(digit - b'a'));
            self.latencies.push(now - due);
        }
        self.checksum = self.checksum.wrapping_add(checksum_of(payload));
        self.messages += 1;
        if self.messages == self.job.warm_up {
            self.cpu_at_start = nanoseconds(libc::CLOCK_THREAD_CPUTIME_ID);
        }
    }

    #[inline]
    pub fn done(&self) -> bool {
        match self.job.messages {
            0 => nanoseconds(libc::CLOCK_MONOTONIC) >= self.deadline,
            expected => self.messages >= expected,
        }
    }

    /// Prints the count, the checksum and the CPU time, and then each latency.
    pub fn finish(self) -> Result<()> {
        let cpu = nanoseconds(libc::CLOCK_THREAD_CPUTIME_ID) - self.cpu_at_start;
        let mut out = BufWriter::new(std::io::stdout().lock());
        writeln!(out, "{} {} {cpu}", self.messages, self.checksum)?;
        for latency in self.latencies {
            writeln!(out, "{latency}")?;
        }
        Ok(out.flush()?)
    }
}
