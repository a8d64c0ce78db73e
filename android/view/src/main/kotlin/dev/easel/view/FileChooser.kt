package dev.easel.view

import android.app.Activity
import android.content.ActivityNotFoundException
import android.content.ContentResolver
import android.content.Context
import android.content.Intent
import android.net.Uri
import android.webkit.MimeTypeMap
import android.webkit.ValueCallback
import android.webkit.WebChromeClient.FileChooserParams
import androidx.activity.result.ActivityResult
import androidx.activity.result.ActivityResultLauncher
import androidx.activity.result.ActivityResultRegistryOwner
import androidx.activity.result.contract.ActivityResultContracts.StartActivityForResult
import java.util.UUID

/** Answers `<input type="file">` with the system's document picker. */
internal class FileChooser(private val context: Context) {
    private var launcher: ActivityResultLauncher<Intent>? = null
    private var waiting: ValueCallback<Array<Uri>>? = null

    fun open(params: FileChooserParams, callback: ValueCallback<Array<Uri>>) {
        cancel()
        waiting = callback
        val registry = context.find<ActivityResultRegistryOwner>()?.activityResultRegistry ?: return cancel()
        launcher = registry.register("easel-${UUID.randomUUID()}", StartActivityForResult()) {
            answer(chosenIn(it))
        }
        try {
            launcher?.launch(pickerFor(params))
        } catch (_: ActivityNotFoundException) {
            cancel()
        }
    }

    /** A page opens no further chooser until the last one has been answered. */
    fun cancel() = answer(emptyList())

    private fun answer(files: List<Uri>) {
        waiting?.onReceiveValue(files.takeIf { it.isNotEmpty() }?.toTypedArray())
        waiting = null
        launcher?.unregister()
        launcher = null
    }

    // `params.createIntent()` would keep only the first accepted type.
    private fun pickerFor(params: FileChooserParams): Intent {
        val types = params.acceptTypes.filter { it.isNotBlank() }.map(::mimeTypeOf)
        return Intent(Intent.ACTION_OPEN_DOCUMENT)
            .addCategory(Intent.CATEGORY_OPENABLE)
            .setType(ANY_TYPE)
            .putExtra(Intent.EXTRA_MIME_TYPES, types.ifEmpty { listOf(ANY_TYPE) }.toTypedArray())
            .putExtra(Intent.EXTRA_ALLOW_MULTIPLE, params.mode == FileChooserParams.MODE_OPEN_MULTIPLE)
    }

    private fun mimeTypeOf(accepted: String): String {
        if (!accepted.startsWith('.')) return accepted
        return MimeTypeMap.getSingleton().getMimeTypeFromExtension(accepted.drop(1).lowercase()) ?: ANY_TYPE
    }

    private fun chosenIn(result: ActivityResult): List<Uri> {
        val data = result.data?.takeIf { result.resultCode == Activity.RESULT_OK } ?: return emptyList()
        val several = data.clipData?.run { List(itemCount) { getItemAt(it).uri } }
        return (several ?: listOf(data.data)).filterNotNull().filter(::isFromAnotherApp)
    }

    // WebView reads any URI with the app's rights, so a picker could hand the page the app's own files.
    @Suppress("DEPRECATION") // The overload with typed flags needs API 33.
    private fun isFromAnotherApp(uri: Uri): Boolean {
        val authority = uri.host?.takeIf { uri.scheme == ContentResolver.SCHEME_CONTENT } ?: return false
        return context.packageManager.resolveContentProvider(authority, 0)?.packageName != context.packageName
    }

    private companion object {
        const val ANY_TYPE = "*/*"
    }
}
