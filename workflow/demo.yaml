# The demo corpus: wheels whose French gettext catalogues are read. They are never installed.
source: en
target: fr
wheels:
  - name: Django
    version: "6.1.4"
    sha256: 941282c664a01ab88c5d895c53ddcd30bb171df880a8f21cae526823ee6ce57b
    licence: BSD-3-Clause
  - name: django-oscar
    version: "4.2.1"
    sha256: adbb95ea0130859c204cc6fb221052d6d437ecbaa90800e8418a809f72645e9c
    licence: BSD-3-Clause
  - name: indico
    version: "3.3.14"
    sha256: d98e030e0f21d22b9d9423d7cb3f9fca472ac5c2c4f3d8c5d7026ed3ed6c9811
    licence: MIT
  - name: jupyterlab-language-pack-fr-FR
    version: "4.5.post3"
    sha256: 9f6ce9d4e64b367ff084a2313af29d6ad8a02d1d08000f3e6c53e2856fa9a11f
    licence: BSD-3-Clause
  - name: plone.app.locales
    version: "7.0.4"
    sha256: de96a5d0dc1fe5ab540fa6f993805c09da80a9518aa7a309e8cd1f433e3ae6aa
    licence: GPL-2.0
  - name: Sphinx
    version: "9.2.0"
    sha256: 4c3ec13b612712c0d3ce4cbdd9e3eb91e68577e07a8e31f32f21cf178453578c
    licence: BSD-2-Clause
  - name: wagtail
    version: "8.1.1"
    sha256: 2b6bc059592cfde14da32a1be5112e7c796510e193d4b7cd252db04a142a2055
    licence: BSD-3-Clause
  - name: weblate
    version: "2026.10.1"
    sha256: 27a779ceb05fec3665081df0d3f46f4b6ac0e3f499160a1c3cb145e8e35853d2
    licence: GPL-3.0-or-later
