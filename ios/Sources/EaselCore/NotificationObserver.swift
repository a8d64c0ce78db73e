import Foundation

/// Calls a closure for each notification, for as long as it is kept.
package final class NotificationObserver: @unchecked Sendable {
  private let token: any NSObjectProtocol

  package init(
    _ name: Notification.Name, from sender: AnyObject? = nil, on queue: OperationQueue? = nil,
    handler: @escaping @Sendable () -> Void
  ) {
    token = NotificationCenter.default.addObserver(forName: name, object: sender, queue: queue) {
      _ in handler()
    }
  }

  deinit { NotificationCenter.default.removeObserver(token) }
}
