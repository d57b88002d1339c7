format.month.1: يناير
format.month.2: فبراير
format.month.3: مارس
format.month.4: أبريل
format.month.5: مايو
format.month.6: يونيو
format.month.7: يوليو
format.month.8: أغسطس
format.month.9: سبتمبر
format.month.10: أكتوبر
format.month.11: نوفمبر
format.month.12: ديسمبر
format.day: "{{.Day}} {{.Month}}"
format.date: "{{.Day}} {{.Month}} {{.Year}}"
format.date_time: "{{.Date}}، {{.Time}}"
format.range: من {{.From}} إلى {{.To}}
format.range_in_day: "{{.Date}}، من {{.From}} إلى {{.To}}"
format.now: الآن
format.ago.seconds:
  zero: قبل {{.Count}} ثانية
  one: قبل ثانية واحدة
  two: قبل ثانيتين
  few: قبل {{.Count}} ثوانٍ
  many: قبل {{.Count}} ثانية
  other: قبل {{.Count}} ثانية
format.ago.minutes:
  zero: قبل {{.Count}} دقيقة
  one: قبل دقيقة واحدة
  two: قبل دقيقتين
  few: قبل {{.Count}} دقائق
  many: قبل {{.Count}} دقيقة
  other: قبل {{.Count}} دقيقة
format.ago.hours:
  zero: قبل {{.Count}} ساعة
  one: قبل ساعة واحدة
  two: قبل ساعتين
  few: قبل {{.Count}} ساعات
  many: قبل {{.Count}} ساعة
  other: قبل {{.Count}} ساعة
format.ago.days:
  zero: قبل {{.Count}} يوم
  one: قبل يوم واحد
  two: قبل يومين
  few: قبل {{.Count}} أيام
  many: قبل {{.Count}} يومًا
  other: قبل {{.Count}} يوم
format.in.seconds:
  zero: بعد {{.Count}} ثانية
  one: بعد ثانية واحدة
  two: بعد ثانيتين
  few: بعد {{.Count}} ثوانٍ
  many: بعد {{.Count}} ثانية
  other: بعد {{.Count}} ثانية
format.in.minutes:
  zero: بعد {{.Count}} دقيقة
  one: بعد دقيقة واحدة
  two: بعد دقيقتين
  few: بعد {{.Count}} دقائق
  many: بعد {{.Count}} دقيقة
  other: بعد {{.Count}} دقيقة
format.in.hours:
  zero: بعد {{.Count}} ساعة
  one: بعد ساعة واحدة
  two: بعد ساعتين
  few: بعد {{.Count}} ساعات
  many: بعد {{.Count}} ساعة
  other: بعد {{.Count}} ساعة
format.in.days:
  zero: بعد {{.Count}} يوم
  one: بعد يوم واحد
  two: بعد يومين
  few: بعد {{.Count}} أيام
  many: بعد {{.Count}} يومًا
  other: بعد {{.Count}} يوم
# The example dates are isolated, and joined so that no line breaks inside them.
format.error.unreadable: تعذّرت قراءة الوقت أو التاريخ. يُرجى كتابته مثل ⁦14:05⁩ أو ⁦2027-⁠01-⁠02 14:05⁩.
format.error.ambiguous: قد يلتبس اليوم بالشهر. يُرجى البدء بالسنة، مثل ⁦2027-⁠01-⁠31⁩.
format.error.skipped: هذا الوقت غير موجود في هذه المنطقة الزمنية بسبب تقديم الساعة. يُرجى اختيار وقت قبله أو بعده.

ui.product: فلج
ui.title: "{{.Page}} · فلج"
ui.skip: الانتقال إلى المحتوى
ui.menu: القائمة
ui.nav.label: لوحة التحكم
ui.nav.overview: نظرة عامة
ui.nav.explain: تفسير الرفض
ui.nav.rejections: الطلبات المرفوضة
ui.nav.tenants: الجهات
ui.nav.policy: السياسة
ui.nav.audit: سجل التدقيق
ui.nav.access: صلاحيات الوصول
ui.nav.account: حسابك
ui.deployment: بيئة التشغيل
ui.zone: الأوقات بتوقيت {{.Zone}}
ui.other_language: English
ui.sign_out: تسجيل الخروج
ui.save: حفظ
ui.cancel: إلغاء
ui.actions: الإجراءات
ui.optional: اختياري
ui.copy: نسخ
ui.copied: تم النسخ
ui.selected: تم التحديد؛ يمكن نسخه بلوحة المفاتيح
ui.shown_once: تُعرض هذه القيمة مرة واحدة فقط. يُرجى نسخها الآن وحفظها في مكان آمن.
ui.form_invalid: لم يُحفظ شيء. يُرجى تصحيح الحقول المحددة وإعادة المحاولة.
ui.stale: توقف التحديث. يُرجى إعادة تحميل الصفحة لعرض الأرقام الحالية.
ui.filter.apply: تطبيق
ui.filter.clear: مسح عوامل التصفية
ui.pager.label: الصفحات
ui.pager.first: الصفحة الأولى
ui.pager.next: الصفحة التالية
ui.meter: "{{.Value}} من {{.Max}}"
ui.diff.before: قبل
ui.diff.after: بعد
ui.diff.setting: الإعداد
ui.diff.unset: غير محدد
ui.chart.time: الوقت
ui.chart.admitted: المقبولة
ui.chart.refused: المرفوضة
ui.chart.gap: فجوة في السجل
ui.chart.numbers: عرض الأرقام
ui.chart.empty: لا توجد طلبات في هذه الفترة
ui.chart.summary: "{{.Range}}. المقبولة: {{.Admitted}}. المرفوضة: {{.Refused}}."
ui.error.home: الانتقال إلى النظرة العامة
ui.error.400.title: تعذّرت قراءة الطلب
ui.error.400.detail: يُرجى الرجوع وإعادة تحميل الصفحة ثم إعادة المحاولة.
ui.error.403.title: هذا الإجراء يتطلب دور المدير
ui.error.403.detail: دورك يتيح الاطلاع دون التعديل. يمكن لأحد المديرين تنفيذ الإجراء أو تغيير دورك.
ui.error.404.title: الصفحة غير موجودة
ui.error.404.detail: قد يكون في العنوان خطأ، أو ربما حُذف ما يشير إليه.
ui.error.413.title: البيانات المرسلة كبيرة جدًا
ui.error.413.detail: لم يُحفظ شيء. يُرجى الرجوع وإرسال قدر أقل في كل مرة.
ui.error.500.title: حدث خطأ
ui.error.500.detail: السبب مدوَّن في سجل الخادم. يُرجى إعادة المحاولة بعد قليل.
ui.error.cross_site.title: أُرسل النموذج من موقع آخر
ui.error.cross_site.detail: لم يتغير شيء. يُرجى فتح لوحة التحكم مباشرة وإعادة المحاولة.
ui.error.unconfirmed.title: تعذّر تأكيد التغيير
ui.error.unconfirmed.detail: لم يؤكد المخزن الكتابة، وقد يكون القرص ممتلئًا أو معطلًا. يُرجى التحقق من حفظ التغيير قبل إعادة المحاولة.
ui.error.unreachable.title: خادم PostgreSQL لا يستجيب
ui.error.unreachable.detail: تحتاج إليه لوحة التحكم، وستعمل من جديد عند عودته. وحتى ذلك الحين تخدم البوابة الطلبات غير المدفوعة وترفض العمليات المدفوعة. السبب مذكور في سجل الخادم.
ui.error.refused.title: تعذّر تنفيذ الإجراء
ui.error.back: رجوع
