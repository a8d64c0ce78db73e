import Foundation

/// Why a platform call failed, in words that the core passes on.
struct Failure: LocalizedError, CustomStringConvertible {
  let description: String
  var errorDescription: String? { description }

  init(_ description: String) {
    self.description = description
  }
}
