<?xml version="1.0" encoding="utf-8"?>
<manifest xmlns:android="http://schemas.android.com/apk/res/android">
    <!-- Any socket needs it, even one on loopback. -->
    <uses-permission android:name="android.permission.INTERNET" />
</manifest>
