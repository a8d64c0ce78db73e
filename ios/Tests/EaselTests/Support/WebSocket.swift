import Foundation
import Testing

/// A text WebSocket to a loopback port. On Linux, `URLSessionWebSocketTask` is not dependable.
final class WebSocket: Sendable {
  let messages: AsyncStream<String>
  private let file: FileHandle

  init(port: Int, path: String) throws {
    #if os(Linux)
      let descriptor = socket(AF_INET, Int32(SOCK_STREAM.rawValue), 0)
    #else
      let descriptor = socket(AF_INET, SOCK_STREAM, 0)
    #endif
    let file = FileHandle(fileDescriptor: descriptor, closeOnDealloc: true)
    var address = sockaddr_in()
    address.sin_family = sa_family_t(AF_INET)
    address.sin_port = UInt16(port).bigEndian
    address.sin_addr.s_addr = inet_addr("127.0.0.1")
    let connected = withUnsafeBytes(of: address) {
      connect(descriptor, $0.bindMemory(to: sockaddr.self).baseAddress, socklen_t($0.count))
    }
    try #require(connected == 0)

    let (messages, received) = AsyncStream<String>.makeStream()
    self.messages = messages
    self.file = file
    let request = [
      "GET \(path) HTTP/1.1", "Host: 127.0.0.1:\(port)", "Connection: Upgrade",
      "Upgrade: websocket", "Sec-WebSocket-Version: 13",
      "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==", "", "",
    ]
    write(Array(request.joined(separator: "\r\n").utf8))
    Thread.detachNewThread {
      try? Self.read(file, into: received)
      received.finish()
    }
  }

  deinit { shutdown(file.fileDescriptor, Int32(SHUT_RDWR)) }

  /// Sends a short message, with a mask of zeros.
  func send(_ text: String) {
    let count = text.utf8.count
    let length = count < 126 ? [0x80 | count] : [0x80 | 126, count >> 8, count & 0xFF]
    write(([0x81] + length + [0, 0, 0, 0]).map { UInt8($0) } + text.utf8)
  }

  private func write(_ bytes: [UInt8]) {
    _ = sendto(file.fileDescriptor, bytes, bytes.count, Int32(MSG_NOSIGNAL), nil, 0)
  }

  private static func read(_ file: FileHandle, into received: AsyncStream<String>.Continuation)
    throws
  {
    func next(_ count: Int) throws -> [UInt8] {
      var bytes = [UInt8](repeating: 0, count: count)
      guard count == 0 || recv(file.fileDescriptor, &bytes, count, Int32(MSG_WAITALL)) == count
      else { throw URLError(.networkConnectionLost) }
      return bytes
    }
    var head: [UInt8] = []
    while !head.suffix(4).elementsEqual("\r\n\r\n".utf8) { head += try next(1) }
    while head.starts(with: "HTTP/1.1 101".utf8) {
      let header = try next(2)
      var length = Int(header[1])
      if length >= 126 { length = try next(length == 126 ? 2 : 8).reduce(0) { $0 << 8 | Int($1) } }
      let payload = try next(length)
      if header[0] == 0x81 { received.yield(String(decoding: payload, as: UTF8.self)) }
    }
  }
}
