banner.outage: مخزن العدادات متوقف منذ {{.Since}}، وتتبع كل فئة سياسة الانقطاع الخاصة بها. يُرجى فحص قرص مجلد البيانات، ولا يحتاج التعافي إلى إعادة تشغيل.
banner.outage_link: عرض الفئات العاملة بالوضع البديل
banner.identity.lookup: "خدمة الاستعلام عن الهوية متوقفة منذ {{.Since}}، ومن لم تُحفظ نتيجة التحقق منه يتلقى الرمز 503."
banner.identity.jwt: "يتعذّر جلب مفاتيح JWT منذ {{.Since}}، ومن يرسل رمز JWT يتلقى الرمز 503."
banner.identity.jwt_cached: "يتعذّر جلب مفاتيح JWT منذ {{.Since}}. تعمل المفاتيح التي جُلبت سابقًا حتى {{.Until}}، وما وُقّع بمفتاح أحدث يتلقى الرمز 503."
banner.identity.fault.unreachable: "تعذّر الاتصال: {{.Detail}}"
banner.identity.fault.timeout: "لم يصل الرد خلال المهلة."
banner.identity.fault.status: "جاء الرد بالرمز {{.Detail}}."
banner.identity.fault.too_large: "كان الرد أكبر من المسموح."
banner.identity.fault.not_json: "لم يكن الرد بصيغة JSON."
banner.identity.fault.no_tenant: "لم يتضمن الرد معرّف جهة صالحًا."
banner.identity.fault.no_keys: "لم يتضمن الرد مفتاحًا لأي من خوارزميات السياسة."
banner.proxies: "يرسل عنوان خاص غير موثوق ترويسات إعادة توجيه، فيُحسب كل من خلفه عنوانًا واحدًا. إن كان هو موزّع الأحمال لديكم، فيُرجى إضافة ما يلي إلى إعدادات بيئة التشغيل: {{.Line}}"
