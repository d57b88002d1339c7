reason.rate_limited: تجاوز حد المعدل
reason.concurrency_limited: بلوغ حد العمليات المتزامنة
reason.capacity_exhausted: نفاد سعة الخدمة
reason.admission_unavailable: "تعطّل مخزن العدادات أو مصدر الهوية"
reason.store_down: "تعطّل مخزن العدادات"
reason.ledger_down: "تعطّل دفتر الحسابات"
reason.identity_down: "تعطّل مصدر الهوية"
reason.identity_throttled: "كثرة بيانات الاعتماد غير المعروفة"
reason.unauthenticated: "لا بيانات اعتماد صالحة"
reason.tenant_mismatch: "بيانات اعتماد جهة أخرى"
reason.tenant_suspended: الجهة موقوفة
reason.bad_request: طلب غير سليم
reason.body_too_large: "محتوى أكبر من المسموح"
reason.bounds_exceeded: "تجاوز حدود محتوى الطلب"
reason.upstream_failed: تعطّل الخدمة الخلفية
reason.upstream_timeout: تأخر الخدمة الخلفية
reason.response_too_large: "رد أكبر من المسموح"
reason.upstream_rate_limited: رفض من الخدمة الخلفية (429)

rejections.lead: من رُفضت طلباته، ولماذا، ومتى.
rejections.ranges: فترات سريعة
rejections.last.1h: آخر ساعة
rejections.last.24h: آخر 24 ساعة
rejections.last.7d: آخر 7 أيام
rejections.last.30d: آخر 30 يومًا
rejections.tenant: الجهة
rejections.reason: سبب الرفض
rejections.class: فئة العمليات
rejections.outcome: النتيجة
rejections.from: من
rejections.to: إلى
rejections.all: الكل
rejections.when: الوقت
rejections.requests: الطلبات
rejections.unverified: "متصلون بلا بيانات اعتماد صالحة"
rejections.kind.refused: المرفوضة
rejections.kind.observed: كانت ستُرفض
rejections.kind.late: تعثّرت في الخدمة الخلفية
rejections.badge.observed: مراقبة فقط
rejections.badge.late: بعد القبول
rejections.fallback: في الوضع البديل
rejections.limit: "{{.Subject}}: {{.Amount}}"
rejections.explain: تفسير
rejections.chart: على مدار الفترة
rejections.by_reason: حسب السبب
rejections.by_class: حسب الفئة
rejections.by_tenant: حسب الجهة
rejections.top_tenants: أعلى {{.Listed}} من أصل {{.All}}.
rejections.more: عرض المزيد
rejections.episodes: حالات الرفض
rejections.episodes_lead: يجمع كل صف طلبات متتابعة رُفضت للسبب نفسه، والأحدث أولًا.
rejections.empty: لا توجد طلبات مرفوضة مطابقة في هذه الفترة
rejections.widen: البحث في آخر 30 يومًا
rejections.meant: هل المقصود إحدى هذه الجهات؟
rejections.retention: يبدأ السجل المحفوظ من {{.Since}}، ولا يُعرف شيء عما قبله.
rejections.gaps:
  zero: لا توجد فجوات في سجل هذه الفترة.
  one: في سجل هذه الفترة فجوة، فقد تكون الأعداد أقل من الواقع.
  two: في سجل هذه الفترة فجوتان، فقد تكون الأعداد أقل من الواقع.
  few: في سجل هذه الفترة {{.Count}} فجوات، فقد تكون الأعداد أقل من الواقع.
  many: في سجل هذه الفترة {{.Count}} فجوة، فقد تكون الأعداد أقل من الواقع.
  other: في سجل هذه الفترة {{.Count}} فجوة، فقد تكون الأعداد أقل من الواقع.
rejections.gap.crashed: "{{.When}}: السجل غير مكتمل، لأن فلج توقف فجأة خلال هذه المدة."
rejections.gap.replica_crashed: "{{.When}}: سجل أحد المثيلات غير مكتمل، لأنه توقف فجأة أو انقطع اتصاله."
rejections.gap.overflowed: "{{.When}}: ورد أكثر مما تتسع له الذاكرة."
rejections.gap.restored: "{{.When}}: السجل مفقود، بسبب استعادة نسخة احتياطية."
rejections.gap.trimmed: "{{.When}}: حُذفت الفترة ليبقى السجل ضمن حجمه."
rejections.export.button: تصدير CSV
rejections.export.gap: في السجل فجوة بين هذين الوقتين، فقد تكون الأعداد أقل من الواقع.
rejections.export.cut: هذا الملف غير مكتمل، إذ بلغ الحد الأقصى لعدد الصفوف ({{.Max}}). تقع الصفوف المتروكة بين الوقتين المذكورين في هذا الصف. يُرجى تصدير فترة أقصر أو إضافة عامل تصفية.
rejections.export.failed: هذا الملف غير مكتمل، إذ تعذّرت قراءة السجل. يُرجى إعادة التصدير.
rejections.error.unknown_code: هذا ليس رمزًا لسبب رفض. يُرجى اختيار رمز مثل rate_limited.
rejections.error.unknown_kind: يجب أن يكون النوع refused أو observed أو late.
rejections.error.bad_length: تعذّرت قراءة المدة. تُكتب مثل «7 أيام»، وبحد أقصى 366 يومًا.
rejections.error.backwards: نهاية الفترة تسبق بدايتها. يُرجى اختيار نهاية لاحقة.
rejections.error.no_tenant: لا توجد جهة بهذا المعرّف.
error.rejections_cursor: هذا ليس مؤشرًا لصفحة. يُرجى البدء من الصفحة الأولى.
error.rejections_filter: تعذّرت قراءة أحد عوامل التصفية، فلم يُعرض شيء.
reason.quota_exhausted: "نفاد الحصة"
reason.budget_exhausted: "نفاد الميزانية"
reason.shared_budget: "نفاد الميزانية المشتركة"
reason.test_key_refused: "مفتاح اختبار في عملية مدفوعة"
reason.model_not_priced: "نموذج غير مسعّر"
reason.idempotency_key_required: "غياب مفتاح منع التكرار"
reason.idempotency_key_reused: "مفتاح منع تكرار لطلب آخر"
reason.operation_in_progress: "العملية ما زالت قيد التنفيذ"
reason.operation_uncertain: "عملية غير مؤكدة النتيجة"
reason.operation_completed: "العملية منتهية من قبل"
