// The generated values that are part of the API. The generated objects stay behind this module's.

@_exported import struct EaselFFI.CanvasDocument
@_exported import enum EaselFFI.CanvasState
@_exported import struct EaselFFI.DamagedDocument
@_exported import struct EaselFFI.Diagnostic
@_exported import struct EaselFFI.DocumentAsset
@_exported import struct EaselFFI.DocumentInput
@_exported import enum EaselFFI.DocumentKind
@_exported import struct EaselFFI.DocumentListing
@_exported import enum EaselFFI.DocumentSurface
@_exported import struct EaselFFI.EmbedPreview
@_exported import struct EaselFFI.EmbeddedText
@_exported import enum EaselFFI.Entrypoint
@_exported import struct EaselFFI.HostConfig
@_exported import enum EaselFFI.ImageFormat
@_exported import enum EaselFFI.LogLevel
@_exported import enum EaselFFI.MessageBlock
@_exported import struct EaselFFI.NodeConfig
@_exported import enum EaselFFI.NodeState
@_exported import struct EaselFFI.Placement
@_exported import protocol EaselFFI.PlatformTrust
@_exported import struct EaselFFI.PushReport
@_exported import protocol EaselFFI.SecretStore
@_exported import struct EaselFFI.ServeOptions
@_exported import struct EaselFFI.Snapshot
@_exported import struct EaselFFI.SnapshotOptions
@_exported import struct EaselFFI.UserAction
