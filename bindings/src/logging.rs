//! Sends Easel's log to the platform's, or to the app, with capability tokens blanked.

use std::cell::Cell;
use std::sync::{Arc, PoisonError, RwLock};

use easel_core::capability::redact;
use log::{Level, LevelFilter, Log, Metadata, Record};

use crate::error::Result;

/// How much is logged.
#[derive(Clone, Copy, Debug, PartialEq, uniffi::Enum)]
pub enum LogLevel {
    /// Nothing.
    Off,
    /// Faults in Easel or in a callback.
    Error,
    /// Also what was refused or dropped.
    Warn,
    /// Also connections and other changes of state.
    Info,
    /// Everything.
    Debug,
}

/// Takes log lines, on any thread. It may be called with Easel's locks held, so it must return
/// quickly and must not call Easel.
#[uniffi::export(with_foreign)]
pub trait LogSink: Send + Sync {
    /// Takes one line. `target` is the Rust module that wrote it.
    fn log(&self, level: LogLevel, target: String, text: String) -> Result<()>;
}

/// Turns logging on: to `sink`, or without one to Logcat or the unified log. Call it again to
/// change either. It does nothing in a process whose Rust logger is already another.
#[uniffi::export(default(sink = None))]
pub fn init_logging(level: LogLevel, sink: Option<Arc<dyn LogSink>>) {
    static INSTALLED: std::sync::OnceLock<bool> = std::sync::OnceLock::new();
    if !INSTALLED.get_or_init(|| log::set_logger(&LOGGER).is_ok()) {
        return;
    }
    let mut slot = LOGGER.sink.write().unwrap_or_else(PoisonError::into_inner);
    let replaced = std::mem::replace(&mut *slot, sink);
    drop(slot);
    drop(replaced);
    log::set_max_level(match level {
        LogLevel::Off => LevelFilter::Off,
        LogLevel::Error => LevelFilter::Error,
        LogLevel::Warn => LevelFilter::Warn,
        LogLevel::Info => LevelFilter::Info,
        LogLevel::Debug => LevelFilter::Debug,
    });
}

static LOGGER: Logger = Logger { sink: RwLock::new(None) };

struct Logger {
    sink: RwLock<Option<Arc<dyn LogSink>>>,
}

impl Log for Logger {
    /// Libraries are left out, since they log whole requests and frames.
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with("easel")
    }

    fn log(&self, record: &Record) {
        // A sink's exception is itself logged.
        thread_local!(static LOGGING: Cell<bool> = const { Cell::new(false) });
        if !self.enabled(record.metadata()) || LOGGING.replace(true) {
            return;
        }
        let text = redact(&record.args().to_string());
        let sink = self.sink.read().unwrap_or_else(PoisonError::into_inner).clone();
        let level = match record.level() {
            Level::Error => LogLevel::Error,
            Level::Warn => LogLevel::Warn,
            Level::Info => LogLevel::Info,
            Level::Debug | Level::Trace => LogLevel::Debug,
        };
        match sink {
            Some(sink) => _ = sink.log(level, record.target().to_owned(), text),
            None => log_to_platform(record.level(), &text),
        }
        LOGGING.set(false);
    }

    fn flush(&self) {}
}

#[cfg(target_os = "android")]
fn log_to_platform(level: Level, text: &str) {
    use android_logger::{AndroidLogger, Config};
    static LOGCAT: std::sync::LazyLock<AndroidLogger> =
        std::sync::LazyLock::new(|| AndroidLogger::new(Config::default().with_tag("Easel")));
    LOGCAT.log(&Record::builder().level(level).args(format_args!("{text}")).build());
}

#[cfg(target_vendor = "apple")]
fn log_to_platform(level: Level, text: &str) {
    static UNIFIED_LOG: std::sync::LazyLock<oslog::OsLog> =
        std::sync::LazyLock::new(|| oslog::OsLog::new("dev.easel", "core"));
    let level = match level {
        Level::Error => oslog::Level::Error,
        Level::Warn => oslog::Level::Default,
        Level::Info => oslog::Level::Info,
        Level::Debug | Level::Trace => oslog::Level::Debug,
    };
    UNIFIED_LOG.with_level(level, text);
}

#[cfg(not(any(target_os = "android", target_vendor = "apple")))]
fn log_to_platform(level: Level, text: &str) {
    eprintln!("easel {level}: {text}");
}
