accept.summary.passed: "نجح اختبار القبول. السيناريوهات الناجحة: {{.Passed}}؛ الفاشلة: {{.Failed}}؛ غير المنطبقة: {{.Skipped}}."
accept.summary.failed: "فشل اختبار القبول. السيناريوهات الناجحة: {{.Passed}}؛ الفاشلة: {{.Failed}}؛ غير المنطبقة: {{.Skipped}}."
accept.summary.nothing: "لا ينطبق أي سيناريو على هذه السياسة، فلم يُثبت اختبار القبول شيئًا."
accept.summary.unprotected: "لا تحمي السياسة هذه الفئات من جهة مزاحِمة: {{.Names}}."
accept.verdict.passed: ناجح
accept.verdict.failed: فاشل
accept.verdict.not_applicable: لا ينطبق
accept.verdict.unprotected: لا حماية

accept.scenario.burst.title: دفقة من الطلبات
accept.scenario.burst.about: يرسل المتصلون أكثر مما يُسمح لهم به، في لحظة واحدة وعند الانتقال بين نافذتين زمنيتين.
accept.scenario.isolation.title: جهة مزاحِمة
accept.scenario.isolation.about: تستنفد جهةٌ فئةً مكلفة بينما تقرأ جهة أخرى.
accept.scenario.rotation.title: بيانات اعتماد جديدة
accept.scenario.rotation.about: تغيّر جهةٌ استنفدت رصيدها بيانات اعتمادها ولغتها.
accept.scenario.outage.title: انقطاع المخزن
accept.scenario.outage.about: يتعطل مخزن العدادات أثناء وصول الطلبات، ثم يعود.
accept.scenario.lost_answer.title: استجابة مفقودة
accept.scenario.lost_answer.about: تضيع استجابة عملية، فيعيد محاولتها العميل ومهمة خلفية وحلقة في التطبيق.
accept.scenario.deployments.title: بيئتا تشغيل
accept.scenario.deployments.about: تتصل الجهة نفسها ببيئتي تشغيل في وقت واحد.

accept.setup.bbolt:
  zero: لم يُشغَّل على أي مثيل، والعدادات في bbolt.
  one: شُغِّل على مثيل واحد، والعدادات في bbolt.
  two: شُغِّل على مثيلين، والعدادات في bbolt.
  few: شُغِّل على {{.Count}} مثيلات، والعدادات في bbolt.
  many: شُغِّل على {{.Count}} مثيلًا، والعدادات في bbolt.
  other: شُغِّل على {{.Count}} مثيل، والعدادات في bbolt.
accept.setup.redis:
  zero: لم يُشغَّل على أي مثيل، والعدادات في Redis.
  one: شُغِّل على مثيل واحد، والعدادات في Redis.
  two: شُغِّل على مثيلين، والعدادات في Redis.
  few: شُغِّل على {{.Count}} مثيلات، والعدادات في Redis.
  many: شُغِّل على {{.Count}} مثيلًا، والعدادات في Redis.
  other: شُغِّل على {{.Count}} مثيل، والعدادات في Redis.

accept.column.class: الفئة
accept.column.counted: ما جرى عدّه
accept.column.expected: المتوقع
accept.column.observed: المرصود
accept.broken: مخالف للوثيقة
accept.show:
  zero: لا فحوص
  one: فحص واحد
  two: فحصان
  few: "{{.Count}} فحوص"
  many: "{{.Count}} فحصًا"
  other: "{{.Count}} فحص"
accept.at_most: "{{.Most}} على الأكثر"
accept.between: من {{.Least}} إلى {{.Most}}
accept.millis: "{{.Number}} مللي ثانية"
accept.line: "{{.Class}} ({{.Caller}}): {{.Text}}: المتوقع {{.Expected}}، والمرصود {{.Observed}}"
accept.about_class: "{{.Class}}: {{.Remark}}"
accept.about_caller: "{{.Class}} ({{.Caller}}): {{.Remark}}"

accept.caller.plan: باقة {{.Name}}
accept.caller.no_plan: بلا باقة
accept.caller.override: استثناء الجهة {{.Name}}
accept.caller.anonymous: بلا بيانات اعتماد
accept.caller.weight: "الوزن {{.Number}}"

accept.of_limit: "{{.Text}} ({{.Limit}})"
accept.after_preload: "{{.Text}}، بعد تحميل مسبق قدره {{.Preloaded}}"
accept.limit.quota: "حصة الباقة، {{.Amount}}"
accept.limit.budget_plan: "ميزانية الباقة، {{.Amount}}"
accept.limit.budget_class: "ميزانية الفئة، {{.Amount}}"
accept.limit.budget_deployment: "ميزانية بيئة التشغيل، {{.Amount}}"
accept.limit.ceiling: "سقف الوضع البديل، {{.Amount}}"

accept.finding.burst: "الطلبات المقبولة من دفقة واحدة"
accept.finding.window_end: "الطلبات المقبولة من دفقة في آخر لحظة من النافذة الزمنية"
accept.finding.window_start: "الطلبات المقبولة عند بدء النافذة التالية"
accept.finding.window_rest: "الطلبات المقبولة في آخر لحظة من تلك النافذة"
accept.finding.early: "الطلبات المقبولة قبيل عودة أي رصيد"
accept.finding.due: "الطلبات المقبولة بعد عودة الرصيد"
accept.finding.period: "الطلبات المقبولة بعد مدة أخرى"
accept.finding.pace: "مدة انتظار آخر طلب في الطابور"
accept.finding.slots: "الطلبات الجارية معًا"
accept.finding.slots_freed: "الطلبات المقبولة بعد انتهاء تلك الطلبات"
accept.finding.observed: "الطلبات التي مرّت فوق حد في وضع المراقبة"
accept.finding.preload: "عدد الطلبات التي قبل العداد ما يعادلها في خطوة واحدة"
accept.finding.strays: "الاستجابات ذات الحالة أو السبب أو الفئة الخاطئة"
accept.finding.unanswered: "الطلبات التي لم تُمرَّر ولم تُرفض"
accept.finding.saturated: "طلبات الجهة المزاحِمة التي بلغت الخدمة الخلفية"
accept.finding.read: "القراءات المخدومة أثناء استنفاد {{.Beside}}"
accept.finding.read_wait: "أطول انتظار أضافته البوابة إلى 95% من تلك القراءات"
accept.finding.objective: "الانتظار الذي أضافته البوابة إلى 95% من تلك القراءات، مقارنةً بالهدف"
accept.finding.used_up: "الطلبات المقبولة حتى نفاد الرصيد"
accept.finding.language: "الطلبات المقبولة بعدها بلغة أخرى"
accept.finding.credentials: "الطلبات المقبولة بعدها ببيانات اعتماد جديدة، وعدد ما جُرّب منها {{.Number}}"
accept.finding.before_outage: "الطلبات المقبولة قبل الانقطاع"
accept.finding.rejected: "الطلبات المقبولة أثناء الانقطاع في فئة تختار الرفض"
accept.finding.fallback: "الطلبات المقبولة في الوضع البديل، بدءًا من آخر رصيد"
accept.finding.fallback_late: "الطلبات المقبولة في آخر لحظة من الوضع البديل"
accept.finding.expired: "الطلبات المقبولة بعد انتهاء مدة الوضع البديل"
accept.finding.recovered: "الطلبات المقبولة من الرصيد المتبقي عند عودة المخزن"
accept.finding.serving: "الطلبات المقبولة لاحقًا بعد تجدد الرصيد"
accept.finding.outage_observed: "الطلبات التي مرّت أثناء الانقطاع في فئة في وضع المراقبة"
accept.finding.store_back: "المخازن التي تبيّن أنها عادت إلى العمل"
accept.finding.answered: "المحاولات المعادة التي تلقت استجابة المحاولة الأولى"
accept.finding.executions_answer: "مرات التنفيذ عند ضياع استجابة المتصل"
accept.finding.reservations_answer: "الحجوزات عند ضياع استجابة المتصل"
accept.finding.charge_answer: "المبلغ المحجوز أو المحتسب عند ضياع استجابة المتصل"
accept.finding.executions_upstream: "مرات التنفيذ عند ضياع استجابة الخدمة الخلفية"
accept.finding.reservations_upstream: "الحجوزات عند ضياع استجابة الخدمة الخلفية"
accept.finding.charge_upstream: "المبلغ المحجوز أو المحتسب عند ضياع استجابة الخدمة الخلفية"
accept.finding.executions_worker: "مرات التنفيذ عند إعادة تشغيل مهمة خلفية"
accept.finding.reservations_worker: "الحجوزات عند إعادة تشغيل مهمة خلفية"
accept.finding.charge_worker: "المبلغ المحجوز أو المحتسب عند إعادة تشغيل مهمة خلفية"
accept.finding.first_deployment: "الطلبات المقبولة في بيئة التشغيل الأولى"
accept.finding.independent: "الطلبات المقبولة بعدها في البيئة الثانية، من رصيدها المستقل"
accept.finding.coordinated: "الطلبات المقبولة بعدها في البيئة الثانية، من الرصيد المشترك"
accept.finding.disagree: "بيئات التشغيل التي تعدّ هذا الحد عدًّا مشتركًا بهذه الأرقام"

accept.remark.no_limits: "ليس في السياسة حد يمكن أن يبلغه طلب."
accept.remark.no_neighbours: "ليس في أي فئة حد تستنفده جهة واحدة وتترك السياسة معه لجهة أخرى متسعًا للقراءة."
accept.remark.no_own_limits: "لا تُنفذ السياسة معدلًا أو حصة أو ميزانية تخص المتصل وحده."
accept.remark.no_classes: "لا تقبل أي فئة طلبًا يستطيع الاختبار إرساله."
accept.remark.no_operations: "ليس بين الفئات المُنفَذة المتاحة للجهات فئة مدفوعة أو فئة تستخدم مفاتيح منع التكرار."
accept.remark.no_common_limits: "تعذّر بلوغ أي حد مُنفَذ في بيئتي التشغيل كلتيهما."
accept.remark.left_out: "اختصارًا لمدة التشغيل، تُرك {{.Number}} من أصل {{.Most}} من التجارب، وما تُرك لم يُثبت شيئًا."
accept.remark.more_remarks: "ملاحظات أخرى من هذا النوع لم تُدرج: {{.Number}}."
accept.remark.preloaded: "يستهلك التحميل المسبق من الحد ما يعادل طلبات كثيرة في خطوة واحدة، عبر آلية الحدود نفسها. ولم يُرسَل واحدًا واحدًا إلا الطلبات التي تلته."
accept.remark.adaptive: "فُحصت الحدود التكيفية بأرقامها المعلنة، دون مُضاعِف."
accept.remark.objective: "تستجيب الخدمة الخلفية البديلة فورًا، فهذا يُثبت أن البوابة لا تحول دون بلوغ الهدف، لا أن خدمتك تبلغه."
accept.remark.alike: "جُرّبت فئة واحدة من كل مجموعة فئات تتطابق حدودها وسياسة انقطاعها."
accept.remark.twin: "كانت بيئة التشغيل الثانية نسخة مطابقة للأولى."
accept.remark.no_request: "لم تُفحص: لم يجد الاختبار طلبًا يصل إلى هذه الفئة وحدها ويلتزم بحدود محتواها."
accept.remark.unfit: "لم تُفحص: رفضت الفئة طلب الاختبار بسبب محتواه ({{.Reason}})."
accept.remark.hidden: "لم يُفحص هذا الحد لأن أي طلب لا يصل إليه: {{.Limit}}."
accept.remark.too_many_slots: "لم يُفحص هذا الحد لأن الاختبار لا يُبقي هذا العدد من الطلبات جاريًا معًا: {{.Limit}}."
accept.remark.starved: "غير محمية: تتيح السياسة لجهة واحدة في {{.Beside}} أن تستنفد حدًّا تشاركها فيه هذه القراءات. يُنصح بوضع حد أصغر خاص بتلك الفئة."
accept.remark.slowed: "غير محمية: تستطيع جهة واحدة في {{.Beside}} ملء دلو متسرب مشترك، فيتجاوز انتظاره هدف هذه الفئة."
accept.remark.per_key: "لكل مفتاح جديد رصيد مستقل في هذا الحد، كما تنص الوثيقة: {{.Limit}}."
accept.remark.closed: "لم تُفحص: لا يمكن قبول طلب من أي جهة في هذه الفئة."
accept.remark.no_worker: "لم تُعِد أي مهمة خلفية المحاولة، إذ لا تستطيع المهام الخلفية استخدام فئة لها حد على حقل."
accept.remark.hurried: "المعدل أبطأ من أن يسمح بإعادة المحاولة خلال ساعات، فرُفضت بعض المحاولات بسببه ولم تتلقَّ الاستجابة."
accept.remark.not_at_peer: "لم يُفحص هذا الحد لأن البيئة النظيرة لا تُنفذ هذه الفئة على مثل هذا المتصل: {{.Limit}}."
accept.remark.no_global_store: "لم يثبت أن هذا الحد مشترك، إذ جرى التشغيل دون خادم Redis تتشاركه بيئتا التشغيل: {{.Limit}}."
