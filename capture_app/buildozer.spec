[app]
title = Paraph
package.name = capture
package.domain = org.paraph
version = 0.1.0

# This folder holds main.py and both packages that it needs: paraph_capture and paraph_common.
source.dir = .
source.include_exts = py,png,toml
source.exclude_dirs = bin
icon.filename = %(source.dir)s/paraph_capture/icon.png
presplash.filename = %(source.dir)s/paraph_capture/icon.png
android.presplash_color = #F4F2ED

requirements = python3,kivy,pyjnius,android,openssl
# The first release in which the pen can be read ahead of SDL (setInterceptTouchListener).
p4a.branch = v2026.05.09

orientation = portrait, landscape, portrait-reverse, landscape-reverse
android.manifest.orientation = fullUser
fullscreen = 1

android.api = 35
# From Android 11 on, other apps cannot read the folder that exports go to.
android.minapi = 30
android.ndk_api = 30
android.archs = arm64-v8a
android.permissions = android.permission.INTERNET
android.wakelock = True

# Signatures are biometric data: keep them out of cloud backups.
android.allow_backup = False

[buildozer]
log_level = 2
warn_on_root = 1
