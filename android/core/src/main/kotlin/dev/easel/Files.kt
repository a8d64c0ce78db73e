package dev.easel

import java.io.File
import java.nio.file.Files
import java.nio.file.NoSuchFileException
import java.nio.file.StandardCopyOption.ATOMIC_MOVE

/** Leaves the old content or the new, whenever the process dies. Only the owner can read the file. */
internal fun File.replaceContent(content: ByteArray) {
    val folder = Files.createDirectories(absoluteFile.toPath().parent)
    val draft = Files.createTempFile(folder, name, ".tmp")
    try {
        draft.toFile().outputStream().use {
            it.write(content)
            it.fd.sync()
        }
        Files.move(draft, toPath(), ATOMIC_MOVE)
    } finally {
        Files.deleteIfExists(draft)
    }
}

/** Null only if there is no such file: one that cannot be read throws. */
internal fun File.contentIfPresent(): ByteArray? = try {
    Files.readAllBytes(toPath())
} catch (_: NoSuchFileException) {
    null
}
