# The wheels behind `builtin:apps`, all under permissive licences. They are read, and never installed.
# `pairs` counts the translated strings of each locale. `python benchmarks/pin_apps.py` writes it.
wheels:
- name: apache-superset
  version: 6.1.0
  sha256: 4b5886b2d6389a32df790aeae2532ad72529bce1af93b6edf2d1b2a8bf658748
  licence: Apache-2.0
  pairs: {ar: 3347, ca: 3754, de: 3492, es: 3793, fa: 3590, fr: 2762, it: 336, ja: 3694, ko: 298, mi: 3846,
    nl: 3173, pt: 457, pt_BR: 3002, ru: 4359, sl: 3575, tr: 676, uk: 3144, zh: 2399, zh_TW: 2400}
- name: Django
  version: 6.1.4
  sha256: 941282c664a01ab88c5d895c53ddcd30bb171df880a8f21cae526823ee6ce57b
  licence: BSD-3-Clause
  pairs: {af: 843, am: 95, ar: 1198, ar_DZ: 1141, ast: 422, az: 962, be: 1111, bg: 961, bn: 593, br: 596,
    bs: 418, ca: 928, ckb: 996, cs: 1093, cy: 772, da: 936, de: 900, dsb: 1050, el: 900, eo: 903, es: 937,
    es_AR: 934, es_CO: 723, es_MX: 638, es_VE: 663, et: 939, eu: 844, fa: 916, fi: 953, fr: 982, ga: 1088,
    gd: 1004, gl: 936, he: 1040, hi: 584, hr: 1009, hsb: 1059, hu: 931, hy: 693, ia: 628, id: 881, ig: 281,
    io: 368, is: 781, it: 878, ja: 961, ka: 826, kab: 348, kk: 481, km: 264, kn: 380, ko: 962, ky: 918,
    lb: 153, lt: 1078, lv: 1026, mk: 809, ml: 755, mn: 900, mr: 596, ms: 875, my: 228, nb: 845, ne: 667,
    nl: 903, nn: 848, os: 606, pa: 433, pl: 1091, pt: 855, pt_BR: 910, ro: 885, ru: 1104, sk: 1054, sl: 940,
    sq: 923, sr: 1041, sr_Latn: 1025, sv: 942, sw: 663, ta: 267, te: 398, tg: 707, th: 603, tk: 582, tr: 974,
    tt: 490, ug: 976, uk: 1032, ur: 501, uz: 546, vi: 691, zh_Hans: 959, zh_Hant: 962}
- name: django-allauth
  version: 65.23.4
  sha256: 2b555a519c9bcda9d57ae6ed8f04d465475728137a09f01deeb263eac01e7461
  licence: MIT
  pairs: {ar: 395, az: 381, bg: 385, ca: 377, cs: 383, da: 375, de: 380, el: 384, es: 379, et: 385, eu: 382,
    fa: 386, fi: 383, fr: 378, he: 385, hr: 382, ht: 380, hu: 379, id: 376, it: 370, ja: 386, ka: 383,
    ko: 386, ky: 382, lt: 386, lv: 381, mn: 383, nb: 383, nl: 361, pl: 384, pt_BR: 377, pt_PT: 378, ro: 378,
    ru: 391, sk: 383, sl: 388, sr: 387, sr_Latn: 381, sv: 379, th: 383, tr: 385, uk: 389, uz: 379, zh_Hans: 385,
    zh_Hant: 386}
- name: django-cms
  version: 5.1.3
  sha256: acf31919aab389d2bea253efa97a901bf55e96046a252f23a7a742e495848a5e
  licence: BSD-3-Clause
  pairs: {ar: 485, bg: 478, bn: 456, ca: 466, cs: 472, da: 289, de: 475, el: 455, eo: 100, es: 466, et: 251,
    eu: 215, fa: 484, fi: 481, fr: 461, gl: 183, he: 465, hi: 458, hr: 466, hu: 477, id: 445, is: 132,
    it: 458, ja: 479, km: 99, ko: 472, ko_KR: 266, ku_IQ: 141, lt: 479, nb: 470, nl: 455, 'no': 221, pl: 476,
    pt: 466, pt_BR: 463, pt_PT: 226, ro: 179, ru: 479, sk: 290, sq: 480, sv: 467, tr: 477, uk: 478, vi: 449,
    zh: 463, zh_CN: 480, zh_TW: 478}
- name: django-filer
  version: 3.6.0
  sha256: b441e081f0f5688d234815bd0421a1bafa10217eac31bdfe7c3ef3b092430bb3
  licence: BSD-3-Clause
  pairs: {bn: 244, ca: 202, cs: 200, de: 241, es: 248, et: 107, eu: 146, fa: 245, fi: 244, fr: 239, gl: 61,
    he: 157, hi: 244, hr: 156, hu: 245, id: 239, it: 245, ja: 244, lt: 253, nb: 152, nl_NL: 239, nn: 152,
    pl: 250, pt: 248, pt_BR: 247, ru: 252, tr: 111, vi: 244, zh_CN: 246}
- name: django-oscar
  version: 4.2.1
  sha256: adbb95ea0130859c204cc6fb221052d6d437ecbaa90800e8418a809f72645e9c
  licence: BSD-3-Clause
  pairs: {ar: 1046, bn_BD: 75, ca: 1049, cs_CZ: 1609, da: 1565, de: 1771, el_GR: 984, es: 1710, et: 1738,
    eu: 844, fa: 1675, fa_IR: 92, fi: 1724, fr: 1849, he: 1699, hi: 140, hi_IN: 298, hr: 1230, hu_HU: 1303,
    hy: 106, id: 1643, it: 1778, ja: 1712, ka_GE: 624, ko: 1645, lt: 1615, lv: 71, mr: 59, nb: 472, nl: 1810,
    pl: 1671, pt_BR: 1731, pt_PT: 1830, ro_RO: 1356, ru: 180, ru_RU: 1759, sk: 1573, sl_SI: 1615, sr: 1568,
    sv: 1190, th_TH: 160, tr: 1648, tr_TR: 85, uk: 1711, vi: 1593, zh: 109, zh_HK: 181, zh_Hans: 1723,
    zh_Hant: 308, zh_TW: 1547}
- name: djangorestframework
  version: 3.18.3
  sha256: 8544bb674846731b1e3c9b309236ee1dc412905a0aa725be2ec193ca950a7d12
  licence: BSD-3-Clause
  pairs: {ar: 125, az: 94, bg: 95, ca: 78, cs: 94, da: 92, de: 122, el: 89, es: 116, et: 95, fa: 123,
    fa_IR: 94, fi: 95, fr: 125, hu: 94, hy: 95, it: 89, ja: 95, kk: 127, ko_KR: 127, lv: 95, mk: 89, nb: 93,
    ne_NP: 95, nl: 91, pl: 93, pt: 93, pt_BR: 122, ro: 94, ru: 95, sk: 70, sl: 94, sv: 93, th: 61, tr: 124,
    tr_TR: 95, uk: 95, zh_CN: 98, zh_Hans: 125, zh_Hant: 52}
- name: horizon
  version: 27.0.0
  sha256: 8a981dae4fb6626e71553aa185f6e429b0b1efb86b04b0a72c3b18ee04f1f990
  licence: Apache-2.0
  pairs: {ar: 114, as: 1135, bn_IN: 1072, brx: 1132, cs: 2813, de: 3578, eo: 3801, es: 3586, es_MX: 63,
    fi_FI: 102, fr: 3448, gu: 1139, hi: 1142, id: 2750, it: 2334, ja: 3778, ka_GE: 3355, kn: 1140, ko_KR: 3411,
    kok: 1130, ks: 1063, mai: 1137, mni: 1074, mr: 1150, ne: 1102, nl_NL: 114, pa_IN: 1219, pl_PL: 1883,
    pt: 60, pt_BR: 3378, ru: 4244, sl_SI: 50, ta: 1133, tr_TR: 2958, ur: 1071, zh_Hans: 3546, zh_Hant: 3432}
- name: indico
  version: 3.3.14
  sha256: d98e030e0f21d22b9d9423d7cb3f9fca472ac5c2c4f3d8c5d7026ed3ed6c9811
  licence: MIT
  pairs: {cs_CZ: 9728, de_DE: 11496, es_ES: 11943, fi_FI: 11223, fr_FR: 11807, hu_HU: 11626, it_IT: 10725,
    ja_JP: 10745, ko_KR: 11540, mn_MN: 8149, pl_PL: 9936, pt_BR: 11219, sv_SE: 10396, tr_TR: 8661, uk_UA: 9421,
    zh_Hans_CN: 8787}
- name: Mezzanine
  version: 6.1.1
  sha256: abb8a3d7ee91b724d8aa89fa971bad1cf8e368c21055da4913e20e1418a96d1b
  licence: BSD-2-Clause
  pairs: {ar: 238, ca: 231, cs: 333, da: 382, de: 358, eo: 279, es: 437, et: 207, fa: 351, fa_IR: 410,
    fi: 403, fr: 396, hr_HR: 274, hu: 354, is_IS: 79, it: 411, ja: 412, ko: 208, lv: 224, nb: 406, nl: 343,
    pl: 370, pt_BR: 388, pt_PT: 287, ru: 435, sk: 241, sr_Latn: 326, sv: 371, tr: 408, uk_UA: 395, vi_VN: 398,
    zh_CN: 394, zh_TW: 365}
- name: modoboa
  version: 2.14.0
  sha256: bb0365af9b3f7ece742842553a554f9bba46cf8c35214eed523b4e83de9575bc
  licence: ISC
  pairs: {br: 313, cs_CZ: 363, de: 662, de_DE: 236, el_GR: 350, es: 280, fi: 406, fr: 936, it: 755, ja_JP: 943,
    ko_KR: 766, nl_NL: 452, pl_PL: 772, pt_BR: 609, pt_PT: 173, ro_RO: 379, ru: 789, sv: 629, tr: 191,
    zh_TW: 297}
- name: Sphinx
  version: 9.2.0
  sha256: 4c3ec13b612712c0d3ce4cbdd9e3eb91e68577e07a8e31f32f21cf178453578c
  licence: BSD-2-Clause
  pairs: {ar: 104, bn: 97, ca: 840, ca@valencia: 841, cs: 135, cy: 93, da: 190, de: 163, el: 549, es: 664,
    et: 373, eu: 120, fa: 649, fi: 51, fr: 823, gl: 704, he: 79, hi: 569, hr: 194, hu: 157, id: 556, it: 164,
    ja: 646, ka: 506, ko: 671, lt: 122, lv: 118, nb_NO: 135, ne: 98, nl: 199, pl: 335, pt_BR: 852, pt_PT: 135,
    ro: 137, ru: 758, sk: 592, sl: 92, sq: 833, sr: 133, sv: 842, tr: 527, uk_UA: 90, vi: 101, zh_CN: 864,
    zh_TW: 729}
- name: spyder
  version: 6.1.8
  sha256: 4da836742a7138c93392a8a0bd1a5ff40002cf92d217ef0e7bed11b522322f90
  licence: MIT
  pairs: {de: 1851, es: 2100, fa: 1307, fr: 2038, hr: 293, hu: 479, ja: 2103, pl: 1021, pt_BR: 2077, ru: 1268,
    uk: 903, zh_CN: 2112}
- name: Trac
  version: '1.6'
  sha256: 5ff2f3394ebee7cc5b8ee465871cfdecb78ee492a74215b47b6d9ddbcc93b5f7
  licence: BSD-3-Clause
  pairs: {ar: 163, bs: 118, ca: 1291, cs: 909, da: 889, de: 1269, el: 969, eo: 1092, es: 868, es_AR: 1056,
    es_MX: 1155, et: 895, fa: 354, fi: 929, fr: 1613, gl: 556, he: 1381, hu: 1065, hy: 1034, it: 1315,
    ja: 1639, ko: 1404, nb: 1009, nl: 1485, pl: 1333, pt: 328, pt_BR: 1214, ro: 287, ru: 1232, sl: 1096,
    sq: 1105, sv: 1622, tr: 847, uk: 952, vi: 387, zh_CN: 1053, zh_TW: 1635}
- name: wagtail
  version: 8.1.1
  sha256: 2b6bc059592cfde14da32a1be5112e7c796510e193d4b7cd252db04a142a2055
  licence: BSD-3-Clause
  pairs: {ar: 2489, be: 961, bg: 403, bn: 115, ca: 2046, cs: 1319, cy: 914, da: 320, de: 2045, dv: 1239,
    el: 896, es: 1735, es_419: 246, et: 1091, eu: 67, fa: 1080, fi: 1687, fr: 2110, gl: 2090, he_IL: 481,
    hr_HR: 1344, ht: 76, hu: 1963, id_ID: 775, is_IS: 2004, it: 2071, ja: 974, ka: 126, ko: 1352, lt: 1020,
    lv: 653, mi: 694, mn: 829, my: 204, nb: 1121, nl: 1999, pl: 1990, pt_BR: 1872, pt_PT: 1506, ro: 2157,
    ru: 2234, sk_SK: 720, sl: 2034, sv: 2059, th: 842, tr: 1634, tr_TR: 820, ug: 1997, uk: 1629, vi: 391,
    zh: 327, zh_Hans: 1620, zh_Hant: 1190}
- name: jupyterlab-language-pack-ar-SA
  version: 4.5.post3
  sha256: 5e7af54431cad3f42d67476b0e6dd44ee968a6f723dad37f3847604fcb882bfa
  licence: BSD-3-Clause
  pairs: {ar_SA: 272}
- name: jupyterlab-language-pack-ca-ES
  version: 4.5.post3
  sha256: 9b26c81a132714a2fde841be7216849b033e15a49ea5966782ad8485f827a176
  licence: BSD-3-Clause
  pairs: {ca_ES: 115}
- name: jupyterlab-language-pack-da-DK
  version: 4.5.post3
  sha256: 7a68d51f1a6b4f99ccbc4e73494febed457cb1e38bb56e3533c7bec2f8a20740
  licence: BSD-3-Clause
  pairs: {da_DK: 58}
- name: jupyterlab-language-pack-de-DE
  version: 4.5.post3
  sha256: b716b56f7e0c884f42152d5e36c253ea0f32ca41f99097d842d3934f4a4bc7fb
  licence: BSD-3-Clause
  pairs: {de_DE: 1111}
- name: jupyterlab-language-pack-es-ES
  version: 4.5.post3
  sha256: 8b315de006bc48d5798988cff6141f00694e411265011ea21570b4f459070381
  licence: BSD-3-Clause
  pairs: {es_ES: 909}
- name: jupyterlab-language-pack-et-EE
  version: 4.5.post3
  sha256: 51cb6d602440c538de6e1f77ca3739c79363b4bb8f2d0ff5539cb0165b4c663a
  licence: BSD-3-Clause
  pairs: {et_EE: 400}
- name: jupyterlab-language-pack-fi-FI
  version: 4.5.post3
  sha256: a88ea7e9bd5dc2b6e97c3e9ccc2349ddaaa2350b771f09f01b565fa37d744c49
  licence: BSD-3-Clause
  pairs: {fi_FI: 859}
- name: jupyterlab-language-pack-fr-FR
  version: 4.5.post3
  sha256: 9f6ce9d4e64b367ff084a2313af29d6ad8a02d1d08000f3e6c53e2856fa9a11f
  licence: BSD-3-Clause
  pairs: {fr_FR: 3296}
- name: jupyterlab-language-pack-he-IL
  version: 4.5.post3
  sha256: 51543af6702fee41f6e6567091493c9e69f858bc9bdcf2ac65ddee0c44c25c6b
  licence: BSD-3-Clause
  pairs: {he_IL: 1502}
- name: jupyterlab-language-pack-id-ID
  version: 4.5.post3
  sha256: d30e0796c5ffe34fb2e78cf0901c235dc4eaf7da175f725f97d54243b13ba158
  licence: BSD-3-Clause
  pairs: {id_ID: 650}
- name: jupyterlab-language-pack-it-IT
  version: 4.5.post3
  sha256: 7c1454449f44d635e96245af3905626f205761d304bc9537e0c77aa46634ea6a
  licence: BSD-3-Clause
  pairs: {it_IT: 829}
- name: jupyterlab-language-pack-ja-JP
  version: 4.5.post3
  sha256: f3fe9d9228f79fa5b289bb271564e106b75c21be79e7874a658ad2aa50901299
  licence: BSD-3-Clause
  pairs: {ja_JP: 1624}
- name: jupyterlab-language-pack-ko-KR
  version: 4.5.post3
  sha256: a7ca15848e6fc47ecf35e83a791e2ae9dd26bbfdbc8503567593f908f86c51f4
  licence: BSD-3-Clause
  pairs: {ko_KR: 2477}
- name: jupyterlab-language-pack-nl-NL
  version: 4.5.post3
  sha256: fe87d859574e85c5d5a4e3eff9a9a86bb90358a217f9886c75c9c76f9350643f
  licence: BSD-3-Clause
  pairs: {nl_NL: 394}
- name: jupyterlab-language-pack-no-NO
  version: 4.5.post3
  sha256: 6eb49be1d955be78e492aca0c4e8dfee0313922433b605ba4ef20188461c407a
  licence: BSD-3-Clause
  pairs: {no_NO: 56}
- name: jupyterlab-language-pack-pl-PL
  version: 4.5.post3
  sha256: 907b0e8acb6bc62c4e320e4edf35b2227e7a2980d3d024943b60f64b7f7eef6d
  licence: BSD-3-Clause
  pairs: {pl_PL: 2290}
- name: jupyterlab-language-pack-pt-BR
  version: 4.5.post3
  sha256: 15bad442fd7180d05f99f89b452cf493a3f6ec51454f81d3a5531954e39439b6
  licence: BSD-3-Clause
  pairs: {pt_BR: 900}
- name: jupyterlab-language-pack-ro-RO
  version: 4.5.post3
  sha256: 7027781c8f91667835ad5aa7e88b8dbc1256d668a22e291f53453425ddd3ff63
  licence: BSD-3-Clause
  pairs: {ro_RO: 135}
- name: jupyterlab-language-pack-ru-RU
  version: 4.5.post3
  sha256: d294daf163b0df9bdd14012b574ff311f1f4a166524b38469e90e26eb2c380f6
  licence: BSD-3-Clause
  pairs: {ru_RU: 2495}
- name: jupyterlab-language-pack-tr-TR
  version: 4.5.post3
  sha256: 28542891791e8f369c75a8adf944b1bdb24e5aee5c9a80f085e659d5998a9b84
  licence: BSD-3-Clause
  pairs: {tr_TR: 787}
- name: jupyterlab-language-pack-uk-UA
  version: 4.5.post3
  sha256: 5f0754c9430cd813fba36d8218cea668efdd827ac06560dd11061c9275532347
  licence: BSD-3-Clause
  pairs: {uk_UA: 2495}
- name: jupyterlab-language-pack-vi-VN
  version: 4.5.post3
  sha256: bda91ec033a3075c7dc2934b349301aae40f3c743542bfaa49e4ccb53f05e021
  licence: BSD-3-Clause
  pairs: {vi_VN: 638}
- name: jupyterlab-language-pack-zh-CN
  version: 4.5.post3
  sha256: 47cdb0c41c6b066e795c867786c9c29fde527e2bf15aa6b3e9b2bab9929304b5
  licence: BSD-3-Clause
  pairs: {zh_CN: 3353}
- name: jupyterlab-language-pack-zh-TW
  version: 4.5.post3
  sha256: cd791451ba7aba37a75af20189cb307adab139c338a32d0c54b38967e6849787
  licence: BSD-3-Clause
  pairs: {zh_TW: 522}
