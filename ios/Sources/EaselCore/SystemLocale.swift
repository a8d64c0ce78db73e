import EaselFFI
import Foundation

/// Keeps the host's locale and time zone those of the system, except where the app chose its own.
final class SystemLocale: @unchecked Sendable {
  private let host: HostHandle
  private let lock = NSLock()
  private var choice: (locale: Locale?, timeZone: TimeZone?)
  private var observers: [NotificationObserver] = []

  init(host: HostHandle) {
    self.host = host
    observers = [NSLocale.currentLocaleDidChangeNotification, .NSSystemTimeZoneDidChange].map {
      NotificationObserver($0) { [weak self] in self?.refresh() }
    }
    refresh()
  }

  func override(_ locale: Locale?, _ timeZone: TimeZone?) throws {
    try lock.withLock {
      try apply(locale, timeZone)
      choice = (locale, timeZone)
    }
  }

  /// A system setting that the core does not know leaves the last one in force.
  private func refresh() {
    lock.withLock { try? apply(choice.locale, choice.timeZone) }
  }

  private func apply(_ locale: Locale?, _ timeZone: TimeZone?) throws {
    let tag = (locale ?? .autoupdatingCurrent).identifier(.bcp47)
    let zone = (timeZone ?? .autoupdatingCurrent).identifier
    try translatingErrors { try host.setLocale(locale: tag, timeZone: zone) }
  }
}
