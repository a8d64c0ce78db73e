//! Carries lines between stdio and the MCP SDK, and answers those that are not JSON.
//!
//! The SDK drops such a line in silence, which leaves its sender waiting for an answer.

use std::borrow::Cow;
use std::io;

use easel_core::a2ui::without_lone_surrogates;
use rmcp::transport::async_rw::DEFAULT_MAX_LINE_LENGTH;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream, Stdout};
use tokio::sync::Mutex;

const PIPE_BYTES: usize = 64 << 10;
const PARSE_ERROR: i32 = -32700;

/// What the SDK reads and writes, and the future that connects them to stdio. That future ends
/// once the SDK has let go of its writer and all that it wrote is out.
pub fn connect() -> ((DuplexStream, DuplexStream), impl Future<Output = io::Result<()>>) {
    let ((requests, sdk_reads), (sdk_writes, replies)) =
        (tokio::io::duplex(PIPE_BYTES), tokio::io::duplex(PIPE_BYTES));
    let carry = async move {
        let stdout = Mutex::new(tokio::io::stdout());
        let mut writing = std::pin::pin!(write_replies(replies, &stdout));
        tokio::select! {
            written = &mut writing => written,
            read = read_requests(requests, &stdout) => writing.await.and(read),
        }
    };
    ((sdk_reads, sdk_writes), carry)
}

async fn read_requests(mut sdk: DuplexStream, stdout: &Mutex<Stdout>) -> io::Result<()> {
    let mut stdin = BufReader::new(tokio::io::stdin());
    let mut is_oversized = false;
    loop {
        let mut line = Vec::new();
        let mut limited = (&mut stdin).take(DEFAULT_MAX_LINE_LENGTH as u64);
        if limited.read_until(b'\n', &mut line).await? == 0 {
            return Ok(());
        }
        // An oversized line is passed on in pieces, and the SDK refuses it under its id.
        let goes_on = line.len() == DEFAULT_MAX_LINE_LENGTH && !line.ends_with(b"\n");
        if std::mem::replace(&mut is_oversized, goes_on) || goes_on {
            sdk.write_all(&line).await?;
            continue;
        }
        match as_json(&line) {
            Ok(json) => sdk.write_all(json.as_bytes()).await?,
            Err(_) if line.trim_ascii().is_empty() => {}
            Err(cause) => {
                let error =
                    json!({ "code": PARSE_ERROR, "message": format!("Parse error: {cause}") });
                let reply = json!({ "jsonrpc": "2.0", "id": null, "error": error });
                write_line(stdout, format!("{reply}\n").as_bytes()).await?;
            }
        }
    }
}

/// The line in a form that the SDK can parse, or why there is none.
fn as_json(line: &[u8]) -> anyhow::Result<Cow<'_, str>> {
    let json = without_lone_surrogates(str::from_utf8(line)?.trim_start_matches('\u{feff}'));
    serde_json::from_str::<Value>(&json)?;
    Ok(json)
}

async fn write_replies(sdk: DuplexStream, stdout: &Mutex<Stdout>) -> io::Result<()> {
    let mut replies = BufReader::new(sdk);
    loop {
        let mut line = Vec::new();
        if replies.read_until(b'\n', &mut line).await? == 0 {
            return Ok(());
        }
        write_line(stdout, &line).await?;
    }
}

async fn write_line(stdout: &Mutex<Stdout>, line: &[u8]) -> io::Result<()> {
    let mut stdout = stdout.lock().await;
    stdout.write_all(line).await?;
    stdout.flush().await
}
