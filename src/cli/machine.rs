//! The flags that every command which runs a program shares.

use clap::{Args, ValueEnum};
use lsm::{Options, Sharing, Stats};
use std::path::PathBuf;
use std::time::Duration;

#[derive(Args)]
pub struct MachineFlags {
    /// Look for modules in this folder too; may be repeated
    #[arg(short = 'i', long = "import-dir", value_name = "DIR")]
    module_folders: Vec<PathBuf>,
    /// How much evaluation is shared
    #[arg(long, value_enum, default_value_t)]
    sharing: Sharing,
    /// Interpret everything, and compile no machine code
    #[arg(long)]
    no_jit: bool,
    /// Name machine code in /tmp/perf-PID.map, for Linux's perf
    #[arg(long)]
    perf_map: bool,
    /// Stop after this many reductions
    #[arg(long, value_name = "N")]
    max_steps: Option<u64>,
    /// Stop once live data, stack and code pass this size, such as 500M or 8G
    #[arg(long, value_name = "SIZE", value_parser = parse_memory, default_value = "2G")]
    max_memory: usize,
}

fn parse_memory(text: &str) -> Result<usize, String> {
    let bytes = parse_size::Config::new().with_binary().parse_size(text).map_err(|why| why.to_string())?;
    usize::try_from(bytes).map_err(|why| why.to_string())
}

impl MachineFlags {
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        options.sharing = self.sharing;
        options.module_folders = self.module_folders.clone();
        options.jit = !self.no_jit;
        options.perf_map = self.perf_map;
        options.max_steps = self.max_steps;
        options.max_memory = self.max_memory;
        options
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum StatsFormat {
    Text,
    Json,
}

impl StatsFormat {
    pub fn render(self, stats: &Stats, time: Duration) -> String {
        let seconds = |time: Duration| format!("{:.4}", time.as_secs_f64());
        let rows = [
            ("reductions", stats.reductions.to_string()),
            ("units", stats.units.to_string()),
            ("evictions", stats.evictions.to_string()),
            ("allocated_bytes", stats.allocated_bytes.to_string()),
            ("peak_live_bytes", stats.peak_live_bytes.to_string()),
            ("collections", stats.collections.to_string()),
            ("collect_seconds", seconds(stats.collect_time)),
            ("compiled_functions", stats.compiled_functions.to_string()),
            ("compiled_versions", stats.compiled_versions.to_string()),
            ("compile_seconds", seconds(stats.compile_time)),
            ("native_exits", stats.native_exits.to_string()),
            ("seconds", seconds(time)),
        ];
        match self {
            StatsFormat::Text => {
                rows.map(|(name, value)| format!("{:<20}{value:>14}", name.replace('_', " "))).join("\n")
            }
            StatsFormat::Json => format!("{{{}}}", rows.map(|(name, value)| format!("\"{name}\":{value}")).join(",")),
        }
    }
}
