explain.lead: معرفة سبب رفض الطلب، وما يُقال للعميل.
explain.form.subject: معرّف الطلب أو الجهة أو المستخدم أو المفتاح أو العنوان
explain.form.example: شركة أكمي ١٤:٠٥
explain.form.time: الوقت
explain.form.zone: "بتوقيت {{.Zone}}"
explain.form.submit: تفسير
explain.form.withheld: لا يُعرض النص المُدخل مجددًا، فقد يكون مفتاحًا سريًا.
explain.start.title: ما يمكن السؤال عنه
explain.start.request: معرّف طلب
explain.start.request_help: أدق الطرق. يمكن لصقه وحده، أو مع الترويسة أو رسالة الخطأ التي ورد فيها.
explain.start.tenant: جهة
explain.start.tenant_help: معرّفها، أو جزء من اسمها كيفما كُتبت الهمزات والتاء المربوطة.
explain.start.key: مفتاح
explain.start.key_help: معرّفه، أو المفتاح نفسه، ولا يُحفظ ولا يُعرض.
explain.start.member: مستخدم أو عنوان
explain.start.member_help: وحده، أو بعد معرّف جهته.
explain.start.time: ثم الوقت
explain.start.time_help: وقت أو تاريخ أو كلاهما، في أي من الحقلين. وإن لم يُذكر يُبحث في آخر ساعة، ثم في آخر يوم.
explain.start.browse: استعراض أحدث الطلبات المرفوضة

explain.title.answer: الجواب
explain.title.reply: الرد على العميل
explain.title.reply_help: لا يتضمن شيئًا عن الجهات الأخرى أو فريق العمل أو سعة الخدمة.
explain.title.choose: النتائج المطابقة
explain.title.tenants_at_address: جهات رُفضت طلباتها من هذا العنوان
explain.title.tenants_at_address_help: قد يشترك عدة عملاء في عنوان واحد. لكل جهة رد يخصها وحدها عند فتحها.
explain.title.chart: حركة الطلبات
explain.title.chart_tenant: "جميع الطلبات الواردة من {{.Tenant}}"
explain.title.chart_unverified: "جميع الطلبات الواردة من متصلين بلا بيانات اعتماد صالحة"
explain.title.timeline: تسلسل الأحداث
explain.copy_reply: نسخ الرد
explain.language.en: بالإنجليزية
explain.language.ar: بالعربية
explain.link.tenant: فتح صفحة الجهة
explain.link.whole_day: عرض اليوم كاملًا
explain.link.other_time: عرض ذلك الوقت
explain.more_choices: توجد نتائج أخرى. يُرجى كتابة جزء أطول من الاسم.

explain.badge.refusals: رفض
explain.badge.failed: تعثّر بعد القبول
explain.badge.no_refusals: لا رفض
explain.badge.no_traffic: لا طلبات
explain.badge.past_retention: أقدم من مدة الاحتفاظ
explain.badge.gap: فجوة في السجل
explain.badge.pending: بانتظار التفاصيل
explain.badge.inconclusive: غير محسوم
explain.badge.observed: مراقبة فقط
explain.badge.admitted: مقبول
explain.badge.ambiguous: عدة نتائج
explain.badge.unknown: لا نتيجة
explain.party.customer_limit: حد العميل
explain.party.capacity: سعة خدمتنا
explain.party.store: المخزن لدينا
explain.party.identity_source: "مصدر الهوية"
explain.party.upstream: الخدمة الخلفية
explain.party.request: الطلب نفسه

explain.checks.title: الفحوص
explain.checks.recorded: "هذه الأرقام هي المسجلة للطلب الوارد في {{.Time}}، وهو الأول في سلسلة من هذه الطلبات."
explain.checks.none: لم يُفحص أي حد لهذه الطلبات.
explain.checks.limit: الحد
explain.checks.source: مصدره
explain.checks.left: الرصيد المتاح
explain.checks.busy: قيد التنفيذ
explain.checks.result: النتيجة
explain.checks.of: "{{.Value}} من {{.Max}}"
explain.checks.ceiling: سقف الوضع البديل
explain.checks.bound: "حد على الطلب الواحد"
explain.checks.passed: ضمن الحد
explain.checks.refused: رفض
explain.checks.observed: كان سيرفض
explain.checks.wait: "يتجدد الرصيد بعد {{.Wait}}"
explain.facts.class: فئة العمليات
explain.facts.version: نسخة السياسة
explain.facts.routes: الطلبات المتأثرة حسب المسار
explain.facts.keys: الطلبات المتأثرة حسب المفتاح
explain.facts.users: الطلبات المتأثرة حسب المستخدم
explain.facts.addresses: الطلبات المتأثرة حسب العنوان
explain.facts.spent_keys: استهلاك الرصيد حسب المفتاح
explain.facts.spent_users: استهلاك الرصيد حسب المستخدم

explain.timeline.cut: لا تظهر هنا الأحداث الأقدم. وفي سجل التدقيق جميع التغييرات.
explain.timeline.policy: "بدأ سريان {{.Version}}."
explain.timeline.version: "نسخة السياسة {{.Number}}"
explain.timeline.more_changes:
  zero: "ولا تغييرات أخرى."
  one: "وتغيير آخر."
  two: "وتغييران آخران."
  few: "و{{.Count}} تغييرات أخرى."
  many: "و{{.Count}} تغييرًا آخر."
  other: "و{{.Count}} تغيير آخر."
explain.timeline.until: "حتى {{.Time}}"
explain.timeline.refused:
  zero: "رُفض {{.Count}} طلب."
  one: "رُفض طلب واحد."
  two: "رُفض طلبان."
  few: "رُفضت {{.Count}} طلبات."
  many: "رُفض {{.Count}} طلبًا."
  other: "رُفض {{.Count}} طلب."
explain.timeline.late:
  zero: "تعثّر {{.Count}} طلب بعد القبول."
  one: "تعثّر طلب واحد بعد القبول."
  two: "تعثّر طلبان بعد القبول."
  few: "تعثّرت {{.Count}} طلبات بعد القبول."
  many: "تعثّر {{.Count}} طلبًا بعد القبول."
  other: "تعثّر {{.Count}} طلب بعد القبول."
explain.timeline.observed:
  zero: "كان سيُرفض {{.Count}} طلب."
  one: "كان سيُرفض طلب واحد."
  two: "كان سيُرفض طلبان."
  few: "كانت ستُرفض {{.Count}} طلبات."
  many: "كان سيُرفض {{.Count}} طلبًا."
  other: "كان سيُرفض {{.Count}} طلب."
explain.event.started: بدأ تشغيل فلج.
explain.event.stopped: أُوقف تشغيل فلج.
explain.event.outage_began: تعطّل مخزن العدادات، فانتقلت كل فئة إلى الوضع البديل أو إلى الرفض حسب سياسة الانقطاع فيها.
explain.event.outage_ended: عاد مخزن العدادات إلى العمل، وانتهى الوضع البديل.
explain.event.unwritable: تعذّرت كتابة السجل على القرص، فبقي في الذاكرة مؤقتًا.
explain.event.crashed: "السجل غير مكتمل بين {{.From}} و{{.To}}، لأن فلج توقف فجأة في لحظة ما من هذه المدة."
explain.event.overflowed: "السجل غير مكتمل بين {{.From}} و{{.To}}، لأن الذاكرة المخصصة له امتلأت."
explain.event.restored: "السجل بين {{.From}} و{{.To}} مفقود، بسبب استعادة نسخة احتياطية."
explain.event.trimmed: "حُذف ما سُجّل بين {{.From}} و{{.To}}، لأن السجل بلغ حجمه الأقصى."
explain.replica_event.started: "بدأ تشغيل المثيل {{.Replica}}."
explain.replica_event.stopped: "أُوقف تشغيل المثيل {{.Replica}}، وسجله مكتمل."
explain.replica_event.outage_began: "انقطع المثيل {{.Replica}} عن مخزن العدادات، فانتقلت كل فئة فيه إلى الوضع البديل أو إلى الرفض حسب سياسة الانقطاع فيها."
explain.replica_event.outage_ended: "عاد اتصال المثيل {{.Replica}} بمخزن العدادات، وانتهى الوضع البديل فيه."
explain.replica_event.unwritable: "تعذّرت على المثيل {{.Replica}} كتابة سجله، فبقي في الذاكرة مؤقتًا."
explain.replica_event.crashed: "سجل المثيل {{.Replica}} غير مكتمل بين {{.From}} و{{.To}}، لأنه توقف فجأة أو انقطع اتصاله."
explain.replica_event.overflowed: "سجل المثيل {{.Replica}} غير مكتمل بين {{.From}} و{{.To}}، لأن الذاكرة المخصصة لسجله امتلأت."

explain.when.instant: "في الساعة {{.From}} من يوم {{.Date}}"
explain.when.day: "بين الساعة {{.From}} والساعة {{.To}} من يوم {{.Date}}"
explain.when.days: "بين الساعة {{.From}} من يوم {{.Date}} والساعة {{.To}} من يوم {{.ToDate}}"
explain.gap_between: "بين {{.From}} و{{.To}}{{if .Date}} من يوم {{.Date}}{{end}}"
explain.who.key: "المفتاح {{.Name}}"
explain.who.user: "المستخدم {{.Name}}"
explain.who.address: "العنوان {{.Name}}"
explain.who.unverified: "متصلين بلا بيانات اعتماد صالحة"
explain.who.of_tenant: "{{.Member}} لدى {{.Tenant}}"
explain.quoted: "«{{.Name}}»"
explain.key_with_id: "«{{.Name}}» ({{.ID}})"
explain.list.last: "{{.First}} و{{.Rest}}"
explain.list.more: "{{.First}} و{{.Rest}}"
explain.by.user: "بواسطة {{.Name}}"
explain.by.token: "باستخدام رمز API المسمى {{.Name}}"
explain.by.file: "من الملف {{.Name}}"
explain.by.cli: من سطر الأوامر
explain.by.system: تلقائيًا
explain.zone: "الأوقات بتوقيت {{.Zone}}."

explain.count.refused:
  zero: "{{.When}}، رُفض {{.Count}} طلب{{if .AtLeast}} على الأقل{{end}} من {{.Who}}."
  one: "{{.When}}، رُفض طلب واحد{{if .AtLeast}} على الأقل{{end}} من {{.Who}}."
  two: "{{.When}}، رُفض طلبان{{if .AtLeast}} على الأقل{{end}} من {{.Who}}."
  few: "{{.When}}، رُفضت {{.Count}} طلبات{{if .AtLeast}} على الأقل{{end}} من {{.Who}}."
  many: "{{.When}}، رُفض {{.Count}} طلبًا{{if .AtLeast}} على الأقل{{end}} من {{.Who}}."
  other: "{{.When}}، رُفض {{.Count}} طلب{{if .AtLeast}} على الأقل{{end}} من {{.Who}}."
explain.count.late:
  zero: "{{.When}}، تعثّر {{.Count}} طلب{{if .AtLeast}} على الأقل{{end}} من {{.Who}} بعد القبول."
  one: "{{.When}}، تعثّر طلب واحد{{if .AtLeast}} على الأقل{{end}} من {{.Who}} بعد القبول."
  two: "{{.When}}، تعثّر طلبان{{if .AtLeast}} على الأقل{{end}} من {{.Who}} بعد القبول."
  few: "{{.When}}، تعثّرت {{.Count}} طلبات{{if .AtLeast}} على الأقل{{end}} من {{.Who}} بعد القبول."
  many: "{{.When}}، تعثّر {{.Count}} طلبًا{{if .AtLeast}} على الأقل{{end}} من {{.Who}} بعد القبول."
  other: "{{.When}}، تعثّر {{.Count}} طلب{{if .AtLeast}} على الأقل{{end}} من {{.Who}} بعد القبول."
explain.count.observed:
  zero: "{{.When}}، كان سيُرفض {{.Count}} طلب{{if .AtLeast}} على الأقل{{end}} من {{.Who}} لولا وضع المراقبة."
  one: "{{.When}}، كان سيُرفض طلب واحد{{if .AtLeast}} على الأقل{{end}} من {{.Who}} لولا وضع المراقبة."
  two: "{{.When}}، كان سيُرفض طلبان{{if .AtLeast}} على الأقل{{end}} من {{.Who}} لولا وضع المراقبة."
  few: "{{.When}}، كانت ستُرفض {{.Count}} طلبات{{if .AtLeast}} على الأقل{{end}} من {{.Who}} لولا وضع المراقبة."
  many: "{{.When}}، كان سيُرفض {{.Count}} طلبًا{{if .AtLeast}} على الأقل{{end}} من {{.Who}} لولا وضع المراقبة."
  other: "{{.When}}، كان سيُرفض {{.Count}} طلب{{if .AtLeast}} على الأقل{{end}} من {{.Who}} لولا وضع المراقبة."
explain.by_cause: وفي ما يلي الأسباب، بدءًا بأكثرها أثرًا.
explain.cause.class_limit: "والسبب حد العميل نفسه في الفئة {{.Class}}: {{.Limit}}."
explain.cause.plan_limit: "والسبب حد العميل نفسه المقرر في باقته: {{.Limit}}."
explain.cause.address_limit: "والسبب حد المتصل نفسه، ويُحسب بالعنوان: {{.Limit}}."
explain.cause.test_limit: "والسبب الحد المنخفض الخاص بمفاتيح الاختبار، وهو مستقل عن رصيد العميل الفعلي: {{.Limit}}."
explain.cause.field_limit: "والسبب حد في الفئة {{.Class}} على الطلبات التي تحمل القيمة نفسها، كرقم هاتف واحد: {{.Limit}}. ولا تُسجَّل القيمة نفسها أبدًا."
explain.cause.shared_limit: "والسبب سعة خدمتنا لا حد العميل، فقد استُنفد حد يشترك فيه الجميع: {{.Limit}}."
explain.cause.capacity_exhausted: "والسبب سعة خدمتنا لا حد العميل، فلم يبقَ متسع لفحص محتوى طلب آخر، أو لعدّاد جديد."
explain.cause.admission_unavailable: "والسبب تعطّل مخزن العدادات لدينا لا حد العميل، ولم يكن للفئة {{.Class}} وضع بديل أو كان قد استُنفد."
explain.cause.ceiling: "والسبب تعطّل مخزن العدادات لدينا لا حد العميل، فقد قُيّدت الفئة {{.Class}} بسقف الوضع البديل: {{.Limit}}."
explain.cause.identity_down: "والسبب مصدر الهوية لا حد العميل، فهو لم يرد، فتعذّر التحقق من بيانات الاعتماد."
explain.cause.identity_throttled: "والسبب كثرة بيانات الاعتماد غير المعروفة من عنوان واحد، لا حد جهة. فتوقف فلج مدةً عن سؤال مصدر الهوية عما يرد من ذلك العنوان من بيانات اعتماد جديدة."
explain.cause.upstream_rate_limited: والسبب أن الخدمة الخلفية نفسها ردّت بالرمز 429، ونقل فلج ردها كما هو.
explain.cause.upstream_failed: والسبب الخدمة الخلفية، فقد تعذّر الوصول إليها أو انقطع ردها، وتلقى المتصل الرمز 502.
explain.cause.upstream_timeout: والسبب الخدمة الخلفية، فهي لم ترد خلال المهلة، وتلقى المتصل الرمز 504.
explain.cause.duration: "والسبب الخدمة الخلفية، فهي لم تبدأ ردها خلال المهلة أو لم تُتمّه ضمن حد الفئة {{.Class}}، وتلقى المتصل الرمز 504 أو ردًا مقطوعًا."
explain.cause.response_too_large: "والسبب أن رد الخدمة الخلفية كان أكبر مما تسمح به الفئة {{.Class}}، وتلقى المتصل الرمز 502 أو ردًا مقطوعًا."
explain.cause.body_too_large: "والسبب محتوى أكبر مما تسمح به الفئة {{.Class}}، لا معدل الطلبات."
explain.cause.bounds_exceeded: "والسبب تجاوز حدود محتوى الطلب الواحد في الفئة {{.Class}}، لا معدل الطلبات."
explain.cause.unauthenticated: "والسبب بيانات اعتماد مفقودة أو غير معروفة أو منتهية أو مُبطَلة، لا تجاوز حد."
explain.cause.tenant_mismatch: "والسبب ليس تجاوز حد، بل أن بيانات الاعتماد وترويسة Falaj-Tenant لم تحدد جهة واحدة، أو أن مفتاح اختبار ورد مع بيانات اعتماد فعلية."
explain.cause.tenant_suspended: والسبب إيقاف الجهة، لا تجاوز حد.
explain.cause.bad_request: "والسبب صيغة الطلب لا تجاوز حد: خلل في مساره أو طريقته، أو محتوى تالف أو يحتمل أكثر من قراءة فيتعذّر حساب ما فيه."
explain.cause.abandoned: والسبب الطلب نفسه، فقد كان غير سليم أو قطعه المتصل.
explain.bound.body: "أقصى حجم لمحتوى الطلب هو {{.Max}}."
explain.bound.records: "أقصى عدد للسجلات في الطلب الواحد هو {{.Max}}."
explain.bound.files: "أقصى عدد للملفات في الطلب الواحد هو {{.Max}}."
explain.bound.file_size: "أقصى حجم للملف الواحد هو {{.Max}}."
explain.bound.page_size: "أقصى حجم للصفحة هو {{.Max}}."
explain.bound.depth: "أقصى عمق للاستعلام هو {{.Max}}."
explain.bound.complexity: "أقصى تعقيد للاستعلام هو {{.Max}}."
explain.bound.response: "أقصى حجم للرد هو {{.Max}}."
explain.bound.duration: "أقصى مدة للطلب ورده: {{.Max}}."
explain.bound.seen: "وقد بلغ الطلب المسجل {{.Seen}} على الأقل."
explain.bound.unreadable: "وقد ذكر الطلب المسجل قيمة تعذّرت قراءتها عددًا ضمن هذا الحد."
explain.used_by.key:
  zero: "وكان أكثر استهلاك هذا الحد من المفاتيح {{.Names}} على الترتيب."
  one: "وكان المفتاح {{.Names}} هو الذي يستهلك هذا الحد."
  two: "وكان أكثر استهلاك هذا الحد من المفتاحين {{.Names}} على الترتيب."
  few: "وكان أكثر استهلاك هذا الحد من المفاتيح {{.Names}} على الترتيب."
  many: "وكان أكثر استهلاك هذا الحد من المفاتيح {{.Names}} على الترتيب."
  other: "وكان أكثر استهلاك هذا الحد من المفاتيح {{.Names}} على الترتيب."
explain.used_by.user:
  zero: "وأكثر المستخدمين استهلاكًا له هم {{.Names}} على الترتيب."
  one: "ولم يُسجَّل استهلاك له من المستخدمين إلا من {{.Names}}."
  two: "وأكثر المستخدمين استهلاكًا له هما {{.Names}} على الترتيب."
  few: "وأكثر المستخدمين استهلاكًا له هم {{.Names}} على الترتيب."
  many: "وأكثر المستخدمين استهلاكًا له هم {{.Names}} على الترتيب."
  other: "وأكثر المستخدمين استهلاكًا له هم {{.Names}} على الترتيب."
explain.reached_by.key:
  zero: "وأكثر ما بلغه المفاتيح {{.Names}}."
  one: "وقد بلغه المفتاح {{.Names}}."
  two: "وأكثر ما بلغه المفتاحان {{.Names}}."
  few: "وأكثر ما بلغه المفاتيح {{.Names}}."
  many: "وأكثر ما بلغه المفاتيح {{.Names}}."
  other: "وأكثر ما بلغه المفاتيح {{.Names}}."
explain.reached_by.user:
  zero: "وأكثر من بلغه المستخدمون {{.Names}}."
  one: "وقد بلغه المستخدم {{.Names}}."
  two: "وأكثر من بلغه المستخدمان {{.Names}}."
  few: "وأكثر من بلغه المستخدمون {{.Names}}."
  many: "وأكثر من بلغه المستخدمون {{.Names}}."
  other: "وأكثر من بلغه المستخدمون {{.Names}}."
explain.reached_by.address:
  zero: "وأكثر ما بلغه العناوين {{.Names}}."
  one: "وقد بلغه العنوان {{.Names}}."
  two: "وأكثر ما بلغه العنوانان {{.Names}}."
  few: "وأكثر ما بلغه العناوين {{.Names}}."
  many: "وأكثر ما بلغه العناوين {{.Names}}."
  other: "وأكثر ما بلغه العناوين {{.Names}}."
explain.weight: "يُحتسب كل طلب إلى {{.Route}} بوزن {{.Weight}}."
explain.weighed_by.records: "يزيد وزن الطلب بزيادة عدد سجلاته."
explain.weighed_by.complexity: "يزيد وزن الاستعلام بزيادة تعقيده."
explain.fallback: كان مخزن العدادات متعطلًا حينها، وكانت الفئة في الوضع البديل.
explain.override: "مصدر هذا الحد استثناء خاص بالجهة، عُيّن {{.By}} في {{.Time}}."
explain.version: "كانت النسخة {{.Version}} من السياسة هي السارية، وقد نُشرت {{.By}} في {{.Time}}."
explain.version_lost: "كانت النسخة {{.Version}} من السياسة هي السارية، ولم تعد محفوظة."

explain.ambiguous: يطابق هذا النص أكثر من جهة أو مستخدم. فما المقصود؟
explain.all_admitted:
  zero: "{{.When}}، لم يرد أي طلب من {{.Who}}."
  one: "{{.When}}، ورد طلب واحد من {{.Who}} وقُبل."
  two: "{{.When}}، ورد طلبان من {{.Who}} وقُبل كلاهما."
  few: "{{.When}}، وردت {{.Count}} طلبات من {{.Who}} وقُبلت كلها."
  many: "{{.When}}، ورد {{.Count}} طلبًا من {{.Who}} وقُبلت كلها."
  other: "{{.When}}، ورد {{.Count}} طلب من {{.Who}} وقُبلت كلها."
explain.outcome.no_refusals: "{{.When}}، لم يُرفض أي طلب من {{.Who}}."
explain.outcome.observed: "{{.When}}، لم يُرفض أي طلب من {{.Who}}، ولولا وضع المراقبة لوقع رفض."
explain.outcome.no_traffic: "{{.When}}، لم يصل إلى بيئة التشغيل هذه أي طلب من {{.Who}}، فلم يُرفض شيء."
explain.outcome.past_retention: "{{.When}}، لا يُعرف هل رُفضت طلبات من {{.Who}}، فذلك الوقت أقدم من مدة الاحتفاظ بالسجل."
explain.outcome.gap: "{{.When}}، لم يُسجَّل رفض أي طلب من {{.Who}}، لكن في السجل فجوة حينها، فربما وقع رفض لم يُسجَّل."
explain.outcome.partial_gap: "{{.When}}، لم يُسجَّل رفض أي طلب من {{.Who}}. وفي السجل فجوة {{.Gaps}}، فربما وقع فيها رفض. ولم يُرفض شيء في ما عدا ذلك."
explain.outcome.unseen: "{{.When}}، لا يظهر {{.Who}} في أي رفض."
explain.outcome.inconclusive: "{{.When}}، لا يظهر {{.Who}} في أي رفض، لكن المرفوضين كانوا أكثر مما يتسع السجل لذكره. ومعرّف الطلب يحسم الأمر."
explain.unseen.key: "ولا تُحصى الطلبات المقبولة حسب المفتاح، فلا يبيّن السجل هل أُرسل به شيء حينها."
explain.unseen.user: "ولا تُحصى الطلبات المقبولة حسب المستخدم، وليس لدى فلج قائمة بالمستخدمين، فالمعرّف المكتوب خطأً يلقى الجواب نفسه. يُرجى التحقق من كتابته."
explain.unseen.address: "ولا تُحصى الطلبات المقبولة حسب العنوان، فلا يبيّن السجل هل ورد منه شيء."
explain.key_unused: "لم يُستخدم هذا المفتاح قط."
explain.key_last_used: "كان آخر استخدام لهذا المفتاح في {{.Time}}."
explain.key_ended: "توقف هذا المفتاح عن العمل في {{.Time}}. وكل طلب أُرسل به بعد ذلك تلقى الرمز 401، وسُجّل بعنوانه فقط."
explain.other_time: "وقع رفض في {{.Time}}. فربما ذكر العميل الوقت بتوقيت آخر."
explain.request.refused: "{{.When}}، رُفض هذا الطلب{{if .Who}} الوارد من {{.Who}}{{end}}."
explain.request.admitted: "{{.When}}، قُبل هذا الطلب ولم يرفضه أي حد."
explain.request.observed: "{{.When}}، قُبل هذا الطلب{{if .Who}} الوارد من {{.Who}}{{end}}، وكان سيُرفض لولا وضع المراقبة."
explain.request.reason: "والسبب المحفوظ في معرّفه: {{.Reason}}."
explain.request.wait: "طُلب من المتصل إعادة المحاولة بعد {{.Wait}}."
explain.request.among: ولم يكن هذا الطلب الوحيد.
explain.request.passed_on: وقد مرّره فلج ولم يسجّل تعثّرًا يمكن أن يشمله، فالرد عليه جاء من الخدمة الخلفية.
explain.request.possibly: وكانت طلبات للمتصل نفسه على المسار نفسه تتعثّر في تلك اللحظة، فقد يكون من الطلبات المذكورة أدناه.
explain.request.past_retention: ولا يُعرف عنه أكثر من ذلك، لأنه أقدم من مدة الاحتفاظ بالسجل.
explain.request.gap: ولا يُعرف عنه أكثر من ذلك، لأن في السجل فجوة حينها.
explain.request.pending: وقد أجاب عنه مثيل آخر لم يكتب تفاصيله بعد. يُرجى إعادة السؤال بعد بضع ثوانٍ.
explain.note.searched: "نطاق البحث: {{.Range}}."
explain.note.unattributed: "الطلب الذي لا يحمل بيانات اعتماد صالحة لا يُنسب إلى أي جهة، ويُعثر عليه بمعرّفه أو بعنوانه."
explain.note.more: تكرر الرفض في فترات أكثر مما يظهر هنا. يُرجى تحديد مدة أقصر لعرض الباقي.
explain.note.clipped: أول هذه المدة أقدم من مدة الاحتفاظ بالسجل.
explain.note.gap: "في السجل فجوة {{.Gaps}}، فقد تكون الأعداد أقل من الواقع."

explain.reply.greeting: شكرًا لتواصلكم معنا. في ما يلي ما تُظهره سجلاتنا.
explain.reply.your_account: حسابكم
explain.reply.that_user: "المستخدم الذي سألتم عنه"
explain.reply.count.late:
  zero: "{{.When}}، تعذّر إكمال {{.Count}} طلب{{if .AtLeast}} على الأقل{{end}} من {{.Who}}."
  one: "{{.When}}، تعذّر إكمال طلب واحد{{if .AtLeast}} على الأقل{{end}} من {{.Who}}."
  two: "{{.When}}، تعذّر إكمال طلبين{{if .AtLeast}} على الأقل{{end}} من {{.Who}}."
  few: "{{.When}}، تعذّر إكمال {{.Count}} طلبات{{if .AtLeast}} على الأقل{{end}} من {{.Who}}."
  many: "{{.When}}، تعذّر إكمال {{.Count}} طلبًا{{if .AtLeast}} على الأقل{{end}} من {{.Who}}."
  other: "{{.When}}، تعذّر إكمال {{.Count}} طلب{{if .AtLeast}} على الأقل{{end}} من {{.Who}}."
explain.reply.routes:
  zero: "وأكثر المسارات تأثرًا هي {{.Names}}."
  one: "والمسار المتأثر هو {{.Names}}."
  two: "وأكثر المسارات تأثرًا هما {{.Names}}."
  few: "وأكثر المسارات تأثرًا هي {{.Names}}."
  many: "وأكثر المسارات تأثرًا هي {{.Names}}."
  other: "وأكثر المسارات تأثرًا هي {{.Names}}."
explain.reply.limit.tenant: "والسبب بلوغ حسابكم الحد المقرر {{if .AllKinds}}لجميع الطلبات معًا{{else}}لهذا النوع من الطلبات{{end}}: {{.Limit}}."
explain.reply.limit.user: "والسبب بلوغ حد المستخدم الواحد المقرر {{if .AllKinds}}لجميع الطلبات معًا{{else}}لهذا النوع من الطلبات{{end}}: {{.Limit}}."
explain.reply.limit.key: "والسبب بلوغ حد مفتاح API الواحد المقرر {{if .AllKinds}}لجميع الطلبات معًا{{else}}لهذا النوع من الطلبات{{end}}: {{.Limit}}."
explain.reply.limit.ip: "والسبب بلوغ حد عنوان الشبكة الواحد المقرر {{if .AllKinds}}للطلبات التي لا تحمل بيانات اعتماد صالحة{{else}}لهذا النوع من الطلبات{{end}}: {{.Limit}}."
explain.reply.limit.field: "والسبب بلوغ حد هذا النوع من الطلبات للقيمة الواحدة، كرقم هاتف واحد: {{.Limit}}. ونحن لا نسجّل القيمة نفسها."
explain.reply.limit.test: "والسبب بلوغ مفاتيح الاختبار لديكم الحد المشترك بينها: {{.Limit}}."
explain.reply.cause.rate_limited: والسبب بلوغ حد معدل الطلبات المقرر لكم.
explain.reply.cause.concurrency_limited: والسبب بلوغ حد العمليات المتزامنة المقرر لكم.
explain.reply.cause.capacity_exhausted: كانت خدمتنا مشغولة في ذلك الوقت. لم تتجاوزوا حدودكم، ولم يُحتسب ما رُفض من رصيدكم.
explain.reply.cause.admission_unavailable: كان السبب عطلًا لدينا. لم تتجاوزوا حدودكم، ولم يُحتسب ما رُفض من رصيدكم.
explain.reply.cause.identity_down: "تعذّر علينا التحقق من هوية المتصل بسبب عطل لدينا. ولا يعني ذلك أن بيانات اعتمادكم خاطئة، ولم يُحتسب ما رُفض من رصيدكم."
explain.reply.cause.identity_throttled: "ورد من عنوان الشبكة نفسه عدد كبير من بيانات الاعتماد التي لم نتعرف عليها."
explain.reply.cause.upstream_rate_limited: لم تكن حدود حسابكم هي السبب، بل كانت الخدمة التي تنفّذ الطلبات تطلب إبطاء الإرسال بالرمز 429.
explain.reply.cause.upstream_failed: لم تستجب خدمتنا أو انقطع ردها، وذلك عطل لدينا.
explain.reply.cause.upstream_timeout: تأخرت خدمتنا في الرد، وذلك عطل لدينا.
explain.reply.cause.duration: "لم ترد خدمتنا أو لم تُتمّ ردها في المدة المسموح بها."
explain.reply.cause.response_too_large: "كان الرد أكبر مما يمكننا إرساله لهذا النوع من الطلبات."
explain.reply.cause.body_too_large: "كان المحتوى أكبر من المسموح به لهذا النوع من الطلبات."
explain.reply.cause.bounds_exceeded: "كان المطلوب في الطلب الواحد أكثر من المسموح به لهذا النوع من الطلبات."
explain.reply.cause.unauthenticated: "لم تُرسَل بيانات اعتماد صالحة، فقد كانت مفقودة أو مكتوبة خطأً أو لم تعد فعالة."
explain.reply.cause.tenant_mismatch: لم تحدد بيانات الاعتماد المرسلة حسابًا واحدًا، أو جمعت بين مفتاح اختبار وبيانات اعتماد فعلية.
explain.reply.cause.tenant_suspended: كان حسابكم موقوفًا في ذلك الوقت.
explain.reply.cause.bad_request: "تعذّرت علينا قراءة مسار الطلب أو طريقته أو محتواه، أو كان يحتمل أكثر من قراءة."
explain.reply.cause.abandoned: كان المحتوى المرسل غير سليم، أو أُغلق الاتصال قبل أن نرد.
explain.reply.advice.rate_limited: للبقاء ضمن الحد، يُرجى توزيع الطلبات على وقت أطول. وعند تلقي الرمز 429 يُرجى انتظار عدد الثواني المذكور في ترويسة Retry-After قبل إعادة المحاولة. وإن احتجتم إلى حد أعلى فيُرجى إبلاغنا.
explain.reply.advice.concurrency_limited: للبقاء ضمن الحد، يُرجى انتظار اكتمال الطلب قبل بدء التالي، فالطلب الملغى قد يظل محتسبًا حتى ينتهي تنفيذه. وإن احتجتم إلى عمليات متزامنة أكثر فيُرجى إبلاغنا.
explain.reply.advice.hopeless: لن يفيد الانتظار ولا إعادة المحاولة، لأن الحد لا يتسع لهذا النوع من الطلبات. وإن احتجتم إليه فيُرجى إبلاغنا.
explain.reply.advice.shared_by_keys: "يشترك في هذا الحد جميع مستخدمي حسابكم ومفاتيحه، فلا ترفعه إضافة مستخدم أو مفتاح."
explain.reply.advice.test: "حد مفاتيح الاختبار منخفض عمدًا لتجربة إعادة المحاولة، ولا يستهلك شيئًا من رصيدكم الفعلي. وللطلبات الفعلية يُرجى استخدام مفتاح إنتاج."
explain.reply.advice.capacity_exhausted: نعتذر عن الإزعاج. يمكن إعادة إرسال الطلب بأمان بعد الرمز 503، مع إطالة الانتظار قبل كل محاولة.
explain.reply.advice.admission_unavailable: نعتذر عن الإزعاج. يمكن إعادة إرسال الطلب بأمان بعد الرمز 503، مع إطالة الانتظار قبل كل محاولة.
explain.reply.advice.identity_down: "نعتذر عن الإزعاج. يمكن إعادة إرسال الطلب بأمان بعد الرمز 503، مع إطالة الانتظار قبل كل محاولة."
explain.reply.advice.identity_throttled: "يُرجى البحث في شبكتكم عن برنامج يكرر إرسال بيانات اعتماد منتهية أو خاطئة. وعند تلقي الرمز 429 يُرجى انتظار عدد الثواني المذكور في ترويسة Retry-After قبل إعادة المحاولة."
explain.reply.advice.upstream_rate_limited: إذا طلبت الخدمة إبطاء الإرسال فيُرجى انتظار المدة المذكورة في ترويسة Retry-After إن وُجدت، وإلا فإطالة الانتظار قبل كل محاولة.
explain.reply.advice.upstream_failed: نعتذر عن الإزعاج. يمكن تكرار طلبات القراءة في أي وقت، أما التعديل فيُرجى التحقق من أنه لم يُنفَّذ قبل تكراره.
explain.reply.advice.upstream_timeout: نعتذر عن الإزعاج. يمكن تكرار طلبات القراءة في أي وقت، أما التعديل فيُرجى التحقق من أنه لم يُنفَّذ قبل تكراره.
explain.reply.advice.duration: "قد يفيد تقليل المطلوب في كل مرة. وقبل تكرار أي تعديل يُرجى التحقق من أنه لم يُنفَّذ."
explain.reply.advice.response_too_large: "يُرجى طلب صفحة أصغر أو حقول أقل. وقبل تكرار أي تعديل يُرجى التحقق من أنه لم يُنفَّذ."
explain.reply.advice.body_too_large: "لن تفيد إعادة إرسال الطلب نفسه. يُرجى تقليل محتوى كل طلب، علمًا بأن المحتوى المضغوط يُحسب بحجمه بعد فك الضغط."
explain.reply.advice.bounds_exceeded: "لن تفيد إعادة إرسال الطلب نفسه. يُرجى توزيع العمل على طلبات أصغر. وإن احتجتم إلى حد أعلى فيُرجى إبلاغنا."
explain.reply.advice.unauthenticated: "يُرجى إرسال مفتاح أو رمز فعال، أو إعادة تسجيل الدخول. ونرجو عدم إرسال المفتاح أو الرمز نفسه إلينا في رسالة."
explain.reply.advice.tenant_mismatch: "يُرجى إرسال بيانات اعتماد حساب واحد فقط، وإرسال مفتاح الاختبار وحده. وإن كانت تخص عدة حسابات، فيُرجى تحديد أحدها في ترويسة Falaj-Tenant."
explain.reply.advice.tenant_suspended: لا تفيد إعادة المحاولة ما دام الحساب موقوفًا. فإن كان لا يزال موقوفًا فيُرجى الرد على هذه الرسالة لننظر في الأمر.
explain.reply.advice.bad_request: "يُرجى التحقق من أن المسار سليم وبلا مقاطع نقطية، وأن طريقة الطلب لا تُستبدل أكثر من مرة، وأن المحتوى مكتمل ومطابق لترويسة Content-Type ولا يتكرر فيه اسم حقل."
explain.reply.advice.abandoned: يُرجى مراجعة مهلة الانتظار في برنامجكم، والتأكد من أنه يرسل المحتوى كاملًا. وقبل تكرار أي تعديل يُرجى التحقق من أنه لم يُنفَّذ.
explain.reply.outcome.no_refusals: "{{.When}}، لم نرفض أي طلب من {{.Who}}."
explain.reply.outcome.no_traffic: "{{.When}}، لم نسجّل أي طلب من {{.Who}}. يُرجى التحقق من العنوان الذي تتصلون به، ومن بيانات الاعتماد المرسلة، ومن المنطقة الزمنية."
explain.reply.outcome.past_retention: "{{.When}}، ربما رُفضت طلبات من {{.Who}}، لكننا لم نعد نحتفظ بسجلات ذلك الوقت."
explain.reply.outcome.gap: "{{.When}}، سجلاتنا غير مكتملة، فلا يمكننا الجزم هل رُفضت طلبات من {{.Who}}."
explain.reply.outcome.partial_gap: "{{.When}}، لم نسجّل رفض أي طلب من {{.Who}}. وسجلاتنا غير مكتملة {{.Gaps}}، فلا يمكننا الجزم بشأن تلك المدة. أما في ما عداها فلم نرفض أي طلب."
explain.reply.outcome.unseen: "{{.When}}، لم نسجّل رفض أي طلب من {{.Who}}."
explain.reply.outcome.inconclusive: "{{.When}}، لا تكفي تفاصيل سجلاتنا للجزم هل رُفضت طلبات من {{.Who}}."
explain.reply.unseen.key: "ونحن لا نحصي الطلبات المقبولة حسب المفتاح، فلا نعرف هل أُرسل به شيء حينها."
explain.reply.unseen.user: "ونحن لا نحصي الطلبات المقبولة حسب المستخدم، فلا نعرف هل أرسل شيئًا. يُرجى التحقق من دقة معرّفه."
explain.reply.unseen.address: "ونحن لا نحصي الطلبات المقبولة حسب العنوان، فلا نعرف هل ورد منه شيء. يُرجى التحقق من أنه عنوانكم العام."
explain.reply.key_unused: "لم يُستخدم هذا المفتاح قط."
explain.reply.key_last_used: "كان آخر استخدام لهذا المفتاح في {{.Time}}."
explain.reply.send_id: إن كانت لديكم استجابة تظهر فيها المشكلة، فيُرجى تزويدنا بقيمة ترويسة Falaj-Request-Id منها لنبحث عن الطلب نفسه.
explain.reply.key_ended: "توقف هذا المفتاح عن العمل في {{.Time}}، وكل طلب يُرسل به بعد ذلك يتلقى الرمز 401 ولا يُحسب هنا. يُرجى استخدام مفتاح فعال."
explain.reply.request.refused: "{{.When}}، رُفض الطلب الذي سألتم عنه."
explain.reply.request.admitted: "{{.When}}، قُبل الطلب الذي سألتم عنه، ولم يرفضه أي من حدود حسابكم."
explain.reply.request.possibly: وكانت طلبات مثله تتعثّر في تلك اللحظة، فإن تلقيتم خطأً فهذا سببه على الأرجح.
explain.reply.request.send_answer: إن لم تكن الاستجابة كما توقعتم، فيُرجى تزويدنا برمزها ومحتواها لنتابع البحث.

explain.error.future: لم يحن هذا الوقت بعد. يُرجى التحقق من التاريخ ومن التوقيت المذكور هنا.
error.explain_too_long: النص أطول من اللازم. يُرجى لصق معرّف الطلب وحده، أو الترويسة التي تحمله.
error.explain_no_subject: يُرجى تحديد الطلبات المقصودة بمعرّف طلب، أو بجهة أو مستخدم أو مفتاح أو عنوان.
error.explain_no_match: لا يطابق هذا النص جهة ولا مفتاحًا ولا عنوانًا، ولم يُرفض طلب لمستخدم بهذا المعرّف في الأسبوع السابق لذلك الوقت. يمكن تجربة جزء من اسم الجهة. وللبحث عن مستخدم يُكتب معرّف جهته أولًا، مثل ⁦acme/analyst⁩.
error.explain_other_tenant: "هذا المفتاح أو الطلب لا يخص هذه الجهة. يُرجى التحقق منهما، وعدم إرسال شيء عنه إلى العميل. ولمعرفة جهته يُسأل عن معرّفه وحده."
error.explain_secret_unknown: لا يطابق هذا النص أي مفتاح. فهو ناقص أو مكتوب خطأً أو من بيئة تشغيل أخرى، وكل طلب يُرسل به يتلقى الرمز 401. ويُعثر على تلك الطلبات بمعرّف أحدها أو بعنوان المتصل.
error.request_id_malformed: معرّف الطلب ناقص. يتكوّن المعرّف الكامل من 60 حرفًا، ويرد في ترويسة Falaj-Request-Id في الاستجابة.
error.request_id_unknown: لم تُصدر بيئة التشغيل هذه معرّف الطلب هذا. يُرجى التحقق من نسخه بدقة، ومن بيئة التشغيل التي اتصل بها العميل.
explain.link.uncertain: "عرض العمليات غير مؤكدة النتيجة"
explain.checks.quota: "حصة الباقة"
explain.checks.budget.plan: "ميزانية الباقة"
explain.checks.budget.class: "ميزانية الفئة"
explain.checks.budget.deployment: "ميزانية بيئة التشغيل"
explain.quota.stated: "وكانت الحصة {{.Quota}}."
explain.budget.left: "كان المتبقي {{.Left}} من أصل {{.Budget}}."
explain.budget.estimate: "واحتاج أول طلب مرفوض إلى حجز {{.Estimate}}."
explain.budget.uncertain: "وتحجز العمليات غير مؤكدة النتيجة الآن {{if .AtLeast}}ما لا يقل عن {{end}}{{.Held}} من هذه الميزانية، وفك الحجز عمّا لم يُنفَّذ منها يعيد مبلغه."
explain.period.runs: "وتنتهي تلك الفترة في {{.Time}}."
explain.period.ran: "وقد انتهت تلك الفترة في {{.Time}}."
explain.cause.quota_exhausted: "والسبب نفاد حصة باقة العميل."
explain.cause.budget_exhausted: "والسبب أن ميزانية باقة العميل لم تتسع لعملية مدفوعة أخرى."
explain.cause.class_budget: "والسبب ميزانيتنا للفئة {{.Class}}، وهي مشتركة بين جميع المتصلين، لا ميزانية العميل."
explain.cause.deployment_budget: "والسبب ميزانيتنا لجميع العمليات المدفوعة في بيئة التشغيل هذه، لا ميزانية العميل."
explain.cause.ledger_down: "والسبب دفتر الحسابات لدينا لا حد العميل، فقد كان متعطّلًا أو بطيئًا أو موقوفًا بعد استعادة، فتعذّر حجز العملية أو الاستعلام عنها. ولم يُرسَل شيء ولم تُحتسب أي تكلفة."
explain.cause.test_key_refused: "والسبب استخدام مفتاح اختبار في الفئة المدفوعة {{.Class}} لا تجاوز حد، فمفاتيح الاختبار لا تصل إلى أي مزوّد."
explain.cause.model_not_priced: "والسبب طلب لم يحدد نموذجًا أو حدد نموذجًا لا سعر له في الفئة {{.Class}}، فتعذّر تقدير تكلفته. ولإتاحة نموذج يلزم إضافته إلى جدول أسعار الفئة."
explain.cause.idempotency_key_required: "والسبب غياب ترويسة Idempotency-Key التي تشترطها الفئة {{.Class}}، لا تجاوز حد."
explain.cause.idempotency_key_reused: "والسبب مفتاح منع تكرار سبق استخدامه مع طلب يختلف في طريقته أو مساره أو استعلامه أو محتواه، لا تجاوز حد."
explain.cause.operation_in_progress: "والسبب إعادة محاولة وصلت والمحاولة الأولى ما زالت قيد التنفيذ، ولم تُنفَّذ العملية مرتين."
explain.cause.operation_uncertain: "والسبب إعادة محاولة لعملية غير مؤكدة النتيجة. ولا يعيد فلج إرسالها، ويبقى مبلغها محجوزًا حتى تتم المطابقة."
explain.cause.operation_completed: "والسبب إعادة محاولة لعملية منتهية لم يعد ردها محفوظًا أو كان لمستخدم آخر، ولم تُنفَّذ العملية مرتين."
explain.reply.cause.quota_exhausted: "كان حسابكم قد استنفد الطلبات التي تشملها باقته في تلك الفترة."
explain.reply.cause.budget_exhausted: "لم يكن المتبقي من ميزانية حسابكم يكفي للعملية، ولم تُحتسب تكلفة لأي طلب مرفوض."
explain.reply.cause.shared_budget: "لم يكن هذا النوع من الطلبات متاحًا لدينا حينها. ولم تتجاوزوا حدودكم، ولم تُحتسب تكلفة لأي طلب مرفوض."
explain.reply.cause.test_key_refused: "استُخدم مفتاح اختبار في عملية مدفوعة."
explain.reply.cause.model_not_priced: "لم يحدد الطلب نموذجًا، أو حدد نموذجًا لا نوفره."
explain.reply.cause.idempotency_key_required: "يشترط هذا النوع من الطلبات ترويسة Idempotency-Key، ولم تُرسَل."
explain.reply.cause.idempotency_key_reused: "سبق استخدام قيمة Idempotency-Key نفسها لطلب مختلف."
explain.reply.cause.operation_in_progress: "كان طلب سابق بقيمة Idempotency-Key نفسها ما زال قيد التنفيذ."
explain.reply.cause.operation_uncertain: "تعذّر علينا تأكيد تنفيذ طلب سابق بقيمة Idempotency-Key نفسها، فلم نكرره."
explain.reply.cause.operation_completed: "كان طلب سابق بقيمة Idempotency-Key نفسها قد انتهى، وتعذّر تقديم رده مرة أخرى."
explain.reply.advice.quota_exhausted: "لا تفيد إعادة المحاولة قبل بدء الفترة التالية. وإن احتجتم إلى المزيد قبل ذلك فيُرجى التواصل معنا بشأن باقة أكبر."
explain.reply.advice.budget_exhausted: "لا تتأثر العمليات غير المدفوعة. وتتجدد الميزانية مع كل فترة، وتُحتسب منها العمليات غير المنتهية إلى أن تنتهي. وإن احتجتم إلى المزيد قبل ذلك فيُرجى إبلاغنا."
explain.reply.advice.shared_budget: "نعتذر عن الإزعاج. يمكن إعادة إرسال الطلب لاحقًا بأمان، ولا يُرجَّح أن تفيد إعادته فورًا."
explain.reply.advice.test_key_refused: "يُرجى استخدام مفتاح إنتاج لهذا النوع من الطلبات. ولم يُرسَل شيء ولم تُحتسب أي تكلفة."
explain.reply.advice.model_not_priced: "يُرجى التحقق من كتابة اسم النموذج. وإن احتجتم إلى نموذج آخر فيُرجى إبلاغنا."
explain.reply.advice.idempotency_key_required: "يُرجى إعطاء كل عملية قيمة فريدة في Idempotency-Key، مثل UUID، وإرسال القيمة نفسها مع كل إعادة محاولة لها."
explain.reply.advice.idempotency_key_reused: "يُرجى استخدام مفتاح جديد لكل عملية جديدة، وإبقاء إعادة المحاولة مطابقة للمحاولة الأولى."
explain.reply.advice.operation_in_progress: "يُرجى الانتظار قليلًا ثم إرسال الطلب نفسه بالمفتاح نفسه، فلن يُنفَّذ ولن تُحتسب تكلفته أكثر من مرة."
explain.reply.advice.operation_uncertain: "يُرجى عدم إعادة إرساله بمفتاح جديد، فقد يُنفَّذ حينها مرتين. ويمكنكم إرسال قيمة Idempotency-Key إلينا لنؤكد لكم نتيجته."
explain.reply.advice.operation_completed: "لا حاجة إلى إعادة المحاولة بذلك المفتاح. ويُستخدم مفتاح جديد فقط عند الرغبة في تنفيذ العملية مرة أخرى."
