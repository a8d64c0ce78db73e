// Pushes standard input's text again and again, and prints the median time in nanoseconds.

import Easel
import Foundation

let text = String(decoding: FileHandle.standardInput.readDataToEndOfFile(), as: UTF8.self)
let folder = FileManager.default.temporaryDirectory.appendingPathComponent("easel-\(UUID())")
let host = try EaselHost(directory: folder)
let clock = ContinuousClock()

let end = clock.now + .seconds(3)
var times: [Duration] = []
while times.count < 15 || clock.now < end {
  times.append(try clock.measure { try host.surfaces.push(text) })
}
print(Int(times.sorted()[times.count / 2] / .nanoseconds(1)))

host.shutdown()
try? FileManager.default.removeItem(at: folder)
