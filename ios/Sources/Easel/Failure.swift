import Foundation

/// Why a platform call failed, in words that the core passes on.
struct Failure: LocalizedError {
  let errorDescription: String?

  init(_ reason: String) {
    errorDescription = reason
  }
}
