package dev.easel

import dev.easel.ffi.Diagnostic
import dev.easel.ffi.EaselException
import dev.easel.ffi.GatewayException
import dev.easel.ffi.errorDetails
import dev.easel.ffi.gatewayErrorDetails

/** The kind of failure, such as `INVALID_REQUEST`. For a command it is OpenClaw's code. */
val EaselException.code: String get() = errorDetails(this).code

/** What went wrong, in words fit for an agent or a log. For a command it is OpenClaw's message. */
val EaselException.reason: String get() = errorDetails(this).reason

/** The place and cause of each fault in refused A2UI. Empty for other errors. */
val EaselException.diagnostics: List<Diagnostic> get() = errorDetails(this).diagnostics

/** The kind of failure, such as `UNAVAILABLE`, or the gateway's own code. */
val GatewayException.code: String get() = gatewayErrorDetails(this).code

/** What went wrong between a node and its gateway. */
val GatewayException.reason: String
    get() = when (this) {
        is GatewayException.Config -> reason
        is GatewayException.Store -> reason
        is GatewayException.Untrusted -> reason
        is GatewayException.Offline -> reason
        is GatewayException.Rejected -> reason
    }
