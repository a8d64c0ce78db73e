import Foundation

/// The frame that posted a script message.
public struct MessageSender: Sendable {
  let origin: String
  let isMainFrame: Bool

  /// Takes the parts of a `WKSecurityOrigin`: port 0 is the default, and no scheme is opaque.
  public init(scheme: String, host: String, port: Int, isMainFrame: Bool) {
    let host = host.contains(":") && !host.hasPrefix("[") ? "[\(host)]" : host
    origin = scheme.isEmpty ? "null" : "\(scheme)://\(host)\(port == 0 ? "" : ":\(port)")"
    self.isMainFrame = isMainFrame
  }
}

/// A message's body as text. What JSON cannot hold becomes `null`, which the core refuses.
func messageText(_ body: Any) -> String {
  if let text = body as? String { return text }
  var budget = 1 << 20
  // `JSONSerialization` raises an exception that Swift cannot catch for a date or NaN.
  guard isBounded(body, depth: 64, budget: &budget), JSONSerialization.isValidJSONObject(body),
    let json = try? JSONSerialization.data(withJSONObject: body)
  else { return "null" }
  return String(decoding: json, as: UTF8.self)
}

/// A page can post an object that contains itself, or one part many times over.
private func isBounded(_ value: Any, depth: Int, budget: inout Int) -> Bool {
  budget -= 1 + ((value as? String)?.utf16.count ?? 0)
  guard depth > 0, budget > 0 else { return false }
  let object = value as? [String: Any]
  let children = object.map { Array($0.keys) + Array($0.values) } ?? value as? [Any] ?? []
  return children.allSatisfy { isBounded($0, depth: depth - 1, budget: &budget) }
}
