//! talaris, with the settings that measured best here: large buffers, deferred task work, and `nowait` to spin.
//! Its defaults cost it up to twice the CPU, and twice the latency on a virtual machine.

use pitside_peers::{Job, Result, Tally};
use talaris::proactor::{ProactorConfig, ProactorSetupFlags as Flags};
use talaris::ws::DataEvent;
use talaris::{ConnectionConfig, Pool, PoolConfig};

fn main() -> Result<()> {
    let job = Job::from_arguments()?;
    let flags = Flags::SINGLE_ISSUER | Flags::DEFER_TASKRUN | Flags::TASKRUN_FLAG;
    let mut pool = Pool::new(PoolConfig::new(ProactorConfig::default().with_cq_entries(8192).with_setup_flags(flags)))?;
    // Each connection has buffers of its own, of the same size as Pitside's.
    let buffers = (256 / job.connections).next_power_of_two().clamp(8, 64) as u16;
    let mut config =
        ConnectionConfig::new(&job.host, job.port, &job.target).with_tls(job.tls).with_buf_ring(128 * 1024, buffers);
    if job.tls {
        config = config.with_tls_config(job.tls_config()?);
    }
    let mut tally = Tally::new(&job);
    for _ in 0..job.connections {
        let connection = pool.connect_blocking(config.clone())?;
        if !job.subscribe.is_empty() {
            pool.send_text(connection, job.subscribe.as_bytes())?;
        }
    }

    while !tally.done() {
        let take = |_, event: DataEvent| match event {
            DataEvent::Text(text) => tally.take(text.as_bytes()),
            DataEvent::Binary(bytes) => tally.take(bytes),
            _ => {}
        };
        if job.spin { pool.pump_data_nowait(take)? } else { pool.pump_data(take)? }
    }
    tally.finish()
}
