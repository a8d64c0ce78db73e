package dev.easel.view

import android.graphics.Bitmap
import android.graphics.Color
import android.graphics.pdf.PdfRenderer
import android.os.ParcelFileDescriptor
import dev.easel.shell.download
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.ExperimentalCoroutinesApi
import kotlinx.coroutines.asExecutor
import kotlinx.coroutines.withContext
import java.io.File
import kotlin.math.sqrt

/** A PDF, fetched by [open] and drawn off the main thread. */
internal class PdfFile : AutoCloseable {
    // A renderer has one page open at a time, and is not thread-safe.
    @OptIn(ExperimentalCoroutinesApi::class)
    private val worker = Dispatchers.IO.limitedParallelism(1)
    private var renderer: PdfRenderer? = null

    /** Each page's height, as a multiple of its width. */
    var pageHeights: List<Float> = emptyList()
        private set

    /** Throws if the file cannot be fetched, is damaged or needs a password. */
    suspend fun open(url: String, cacheDir: File): Unit = withContext(worker) {
        val file = File.createTempFile("easel", ".pdf", cacheDir)
        val descriptor = try {
            download(url, file, MAX_BYTES)
            ParcelFileDescriptor.open(file, ParcelFileDescriptor.MODE_READ_ONLY)
        } finally {
            file.delete()
        }
        val opened = runCatching { PdfRenderer(descriptor) }.onFailure { descriptor.close() }.getOrThrow()
        renderer = opened
        require(opened.pageCount <= MAX_PAGES) { "it has more than $MAX_PAGES pages" }
        pageHeights = List(opened.pageCount) { index ->
            opened.openPage(index).use { it.height.toFloat() / it.width.coerceAtLeast(1) }
        }
    }

    /** Draws a page [width] pixels wide, or less to save memory. Null if that page is damaged. */
    suspend fun render(index: Int, width: Int): Bitmap? = withContext(worker) {
        val ratio = pageHeights[index]
        val fitted = width.toFloat().coerceAtMost(sqrt(MAX_PIXELS / ratio))
        val (across, down) = listOf(fitted, fitted * ratio).map { it.toInt().coerceAtLeast(1) }
        val bitmap = Bitmap.createBitmap(across, down, Bitmap.Config.ARGB_8888)
        // The renderer leaves the paper transparent.
        bitmap.eraseColor(Color.WHITE)
        runCatching {
            renderer?.openPage(index)?.use { it.render(bitmap, null, null, PdfRenderer.Page.RENDER_MODE_FOR_DISPLAY) }
            bitmap
        }.getOrNull()
    }

    override fun close() = worker.asExecutor().execute {
        renderer?.close()
        renderer = null
    }

    private companion object {
        const val MAX_BYTES = 256L shl 20
        const val MAX_PAGES = 5_000
        const val MAX_PIXELS = 8_000_000f
    }
}
