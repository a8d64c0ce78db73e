<?xml version="1.0" encoding="utf-8"?>
<resources>
    <style name="Node" parent="android:Theme.DeviceDefault.Light.NoActionBar" />
</resources>
