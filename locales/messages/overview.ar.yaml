overview.lead: آخر ساعة، لجميع الجهات.
overview.start.title: تعيين أول حد للطلبات
overview.start.help: لا توجد فئات في السياسة بعد. تبدأ الخطوات بعرض المسارات التي تصلها الطلبات، ثم إنشاء فئة منها وإصدار مفتاح وبدء الإنفاذ.
overview.start.button: بدء الإعداد
overview.start.waiting: لا توجد فئات في السياسة بعد
overview.start.waiting_help: يمكن لأحد المديرين تعيين أول حد من هذه الصفحة.
overview.traffic: الطلبات في الدقيقة
overview.share: "{{.Share}} من الطلبات"
overview.reasons: الرفض حسب السبب
overview.no_refusals: لم يُسجَّل رفض في آخر ساعة.
overview.tenants: الأكثر تعرضًا للرفض
overview.near.title: جهات تقترب من حدودها
overview.near.lead: جهات استخدمت نصف رصيدها المتاح أو أكثر في آخر 5 دقائق.
overview.near.none: لا توجد جهة قريبة من حدودها.
overview.near.peak: أعلى استخدام
overview.outage.title: الفئات أثناء الانقطاع
overview.outage.since: توقف مخزن العدادات {{.When}}.
overview.outage.now: الحالة الآن
overview.outage.next: إلى متى
overview.outage.fallback: تقبل الطلبات بالوضع البديل
overview.outage.rejecting: ترفض كل الطلبات
overview.outage.until: ينتهي الوضع البديل الساعة {{.Time}}، أي {{.When}}، ثم ترفض الفئة كل الطلبات.
overview.outage.expired: حتى يعود المخزن، فقد انتهت مدة وضعها البديل.
overview.outage.by_policy: حتى يعود المخزن، وفق سياسة الانقطاع الخاصة بها.
overview.observing.title: فئات ما زالت في وضع المراقبة
overview.observing.lead: تسجّل هذه الفئات ما كانت حدودها سترفضه دون أن ترفضه. الأرقام لآخر 24 ساعة.
overview.observing.resume: "متابعة الإعداد الأول"
overview.observing.deployment: "بيئة التشغيل في وضع المراقبة، فيمكن أن تمر طلبات لا تحمل بيانات اعتماد صالحة."
overview.observing.share: النسبة
