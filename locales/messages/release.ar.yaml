release.title: الإصدارات
release.lead: يثبّت الإصدار السياسة السارية تحت اسم، بصفة دائمة، مع نتائج اختبارها وأدلة السعة والموافقات.
release.empty: لم يُنشأ أي إصدار
release.empty_help: أنشئ إصدارًا لتحصل على تقرير موقَّع يستطيع المدقق أو العميل التحقق منه.
release.make.title: "إصدار النسخة {{.Number}} من السياسة"
release.make.lead: إن لم يكن اختبار القبول قد أُجري على هذه النسخة فسيُجرى الآن، وقد يستغرق نصف دقيقة. تُحفظ نتيجته سواء نجح أم فشل.
release.make.name_help: مثل 2027.1 أو جاهزية رمضان. لا يمكن تغيير الاسم ولا استخدامه مرة أخرى.
release.make.button: إنشاء الإصدار
release.made: أُنشئ الإصدار {{.Name}}.
release.name: الاسم
release.version: نسخة السياسة
release.binary: نسخة برنامج فلج
release.when: وقت الإنشاء
release.suite: اختبار القبول
release.download: تنزيل الحزمة الموقَّعة
release.report.en: التقرير بالإنجليزية
release.report.ar: التقرير بالعربية
release.verify.title: التحقق من الحزمة
release.verify.lead: يعمل هذا الأمر دون اتصال، ويسمّي كل ملف عُدِّل أو حُذف أو أُضيف.
release.key.title: المفتاح العام لبيئة التشغيل هذه
release.key.lead: لا تتضمنه أي حزمة. سلّمه عبر قناة أخرى لمن يتحقق من الحزمة، ليحفظه باسم falaj.pem.
release.key.fingerprint: بصمة المفتاح (SHA-256)

release.outcome.passed: ناجح
release.outcome.failed: فاشل
release.outcome.nothing_applied: لم يُثبت شيئًا
release.outcome.not_run: لم يُجرَ
release.headline.passed: اجتازت هذه السياسة اختبار القبول.
release.headline.reservations: اجتازت هذه السياسة اختبار القبول، لكن فيما يلي نقاط تستدعي الانتباه.
release.headline.failed: لم تجتز هذه السياسة اختبار القبول.
release.headline.nothing_applied: لم يُثبت اختبار القبول شيئًا عن هذه السياسة.
release.headline.not_run: لم يُجرَ اختبار القبول على هذه السياسة.
release.not_run: "تعذّر إجراء الاختبار، فلا يوجد هنا ما يُثبت صمود الحدود. السبب: {{.Cause}}"
release.glance.capacity: السعة
release.glance.capacity_covered: "الفئات التي تغطي أدلةُ السعة الحملَ المسموح به فيها: {{.Covered}} من {{.All}}."
release.glance.raises: رفع الحدود
release.glance.no_raise: لم ترفع أي نسخة في هذا الإصدار حدًا نافذًا.
release.glance.raises_counted: "مرات الرفع بأدلة: {{.Proven}}؛ بصفة طارئة: {{.Emergencies}}؛ دون تحقق: {{.Unchecked}}. مرات العودة إلى نسخة حديثة: {{.Returns}}."
release.glance.approvers: "صدرت الموافقات عن: {{.Names}}."
release.glance.emergencies: الحالات الطارئة
release.glance.no_emergency: لم يُنشر أي تغيير في هذا الإصدار بصفة طارئة.
release.glance.emergency:
  zero: لم يرفع أي تغيير حدًا بصفة طارئة.
  one: رفع تغيير واحد حدًا بصفة طارئة، دون انتظار الأدلة.
  two: رفع تغييران حدًا بصفة طارئة، دون انتظار الأدلة.
  few: رفعت {{.Count}} تغييرات حدًا بصفة طارئة، دون انتظار الأدلة.
  many: رفع {{.Count}} تغييرًا حدًا بصفة طارئة، دون انتظار الأدلة.
  other: رفع {{.Count}} تغيير حدًا بصفة طارئة، دون انتظار الأدلة.
release.glance.open:
  zero: لم يكن أي رفع طارئ ساريًا عند إنشاء الإصدار.
  one: كان رفع طارئ واحد لا يزال ساريًا عند إنشاء الإصدار.
  two: كان رفعان طارئان لا يزالان ساريين عند إنشاء الإصدار.
  few: كانت {{.Count}} حالات رفع طارئ لا تزال سارية عند إنشاء الإصدار.
  many: كانت {{.Count}} حالة رفع طارئ لا تزال سارية عند إنشاء الإصدار.
  other: كانت {{.Count}} حالة رفع طارئ لا تزال سارية عند إنشاء الإصدار.
release.glance.history: النسخ الأقدم
release.glance.pruned: "النسخ التي حُذفت لانقضاء مدة الاحتفاظ قبل إنشاء هذا الإصدار: {{.Number}}. لا تشملها النقاط السابقة."
release.glance.overrides: الحدود الخاصة الأقدم
release.glance.earlier: "مرات الرفع لجهات بعينها التي لا ترد إلا في سجل التدقيق: {{.Number}}. لا تشملها النقاط السابقة."
release.glance.attachments: المرفقات
release.glance.absent:
  zero: تتضمن الحزمة كل المرفقات التي تذكرها الأدلة.
  one: لا تتضمن الحزمة مرفقًا واحدًا تذكره الأدلة.
  two: لا تتضمن الحزمة مرفقين تذكرهما الأدلة.
  few: لا تتضمن الحزمة {{.Count}} مرفقات تذكرها الأدلة.
  many: لا تتضمن الحزمة {{.Count}} مرفقًا تذكرها الأدلة.
  other: لا تتضمن الحزمة {{.Count}} مرفق تذكرها الأدلة.

release.ground.first_policy: السياسة الأولى
release.ground.no_raise: لم ترفع أي حد
release.ground.return: عودة إلى نسخة حديثة
release.ground.unchecked: رفع دون تحقق
release.ground.proven: رفع بأدلة
release.ground.emergency: رفع طارئ

report.kind: أدلة جاهزية الإصدار
report.title: "أدلة جاهزية الإصدار: {{.Name}}"
report.glance: الخلاصة
report.scenario: السيناريو
report.result: النتيجة
report.checks: الفحوص الناجحة
report.of: "{{.Part}} من {{.Whole}}"
report.trust: لا تُثبت هذه الصفحة شيئًا بمفردها. احصل على المفتاح العام لبيئة التشغيل عبر قناة أخرى، ثم تحقق من الحزمة التي وردت فيها الصفحة.
report.changes: ما تغيّر
report.changes.since_release: من النسخة {{.Since}}، التي صدرت باسم {{.Previous}}، إلى النسخة {{.Version}}.
report.changes.since_first: هذا هو الإصدار الأول، لذا يُقارَن بالنسخة الأولى من السياسة.
report.changes.none: لا اختلاف في أي إعداد.
report.versions: كيف أصبحت كل نسخة سارية
report.versions.override: رفع لجهة بعينها، في ظل النسخة {{.Number}}
report.versions.open: "كان رفع طارئ لا يزال ساريًا حتى {{.Time}}. السبب المذكور: {{.Reason}}"
report.versions.by: نُشرت بواسطة {{.Name}} في {{.Time}}.
report.versions.reason: "السبب المذكور: {{.Reason}}"
report.versions.expires: كان مقررًا التراجع عنها في {{.Time}}، ما لم تُجدَّد.
report.versions.approved: تمت الموافقة بواسطة {{.Name}} في {{.Time}}.
report.versions.settings: "الإعدادات التي تغيّرت:"
report.capacity: السعة
report.capacity.lead: يفحص اختبار القبول تطبيق الحدود، لا الخدمة التي خلفها. يُقارَن هنا أقصى ما يُسمح لجميع المتصلين بإرساله معًا بأقصى ما ثبت أن الخدمة تتحمله. تُعدّ الفئة مغطّاة إذا بلغت الأدلة معدلها أو عدد عملياتها المتزامنة، لأن أيًّا منهما يقيّد حملها.
report.capacity.before: الحمل قبل التغيير
report.capacity.given: بواسطة {{.Name}}، في {{.Time}}.
report.capacity.attached: "الملف {{.Name}} مرفق باسم {{.File}}."
report.capacity.absent: "لا تتضمن الحزمة الملف {{.Name}}: فإما أنه يحوي سرًا، وإما أنه لم يعد مخزَّنًا، وإما أن الحزمة لم تتسع له."
report.probe.title: زمن الاستجابة (p95، بالمللي ثانية) عند كل معدل في اختبار الحمل، بالطلبات في الثانية
report.probe.objective: الخط المتقطع هو هدف الخدمة، {{.Millis}} مللي ثانية. الخطوة الموسومة بعلامة * لم تصمد.
report.results: نتائج اختبار القبول
report.results.ran: أُجري في {{.Time}} ببرنامج فلج {{.Binary}}، بجهات اصطناعية وبديل عن الخدمة الخلفية.
report.results.legend: في كل رسم صغير، يمثّل الشريط المدى الذي تسمح به السياسة، وتمثّل العلامة القيمة المرصودة.
report.results.chart: المدى
report.every_check: جميع الفحوص
report.policy: ملف السياسة
report.policy.lead: كما في الملف policy.yaml. لا يتضمن أي جهة، وكل رابط في هذا التقرير مختصر إلى اسم مضيفه، لأن بقيته قد تحوي سرًا.

audit.release_made: إنشاء إصدار
audit.detail.release_suite: اختبار القبول
audit.detail.release_suite.passed: ناجح
audit.detail.release_suite.failed: فاشل
audit.detail.release_suite.nothing_applied: لم يُثبت شيئًا
audit.detail.release_suite.not_run: لم يُجرَ
error.release_name: يحتاج الإصدار إلى اسم من نص عادي لا يزيد عدد حروفه على {{.Max}}.
error.release_name_taken: يوجد إصدار باسم {{.Name}}، والإصدار لا يتغير أبدًا. اختر اسمًا آخر.
error.release_not_found: لا يوجد هذا الإصدار.
error.release_version: النسخة السارية من السياسة الآن هي {{.Live}}، لا {{.Version}}. راجعها، ثم أنشئ الإصدار من جديد.
