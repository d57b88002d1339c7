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
explain.title.chart_unverified: جميع الطلبات الواردة من متصلين بلا مفتاح صالح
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
explain.badge.inconclusive: غير محسوم
explain.badge.observed: مراقبة فقط
explain.badge.admitted: مقبول
explain.badge.ambiguous: عدة نتائج
explain.badge.unknown: لا نتيجة
explain.party.customer_limit: حد العميل
explain.party.capacity: سعة خدمتنا
explain.party.store: مخزن العدادات لدينا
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
explain.event.crashed: توقف فلج فجأة، وفي السجل فجوة هنا.
explain.event.overflowed: امتلأت الذاكرة المخصصة للسجل، وفيه فجوة هنا.
explain.event.trimmed: بلغ السجل حجمه الأقصى، فحُذفت أقدم ساعاته.

explain.when.instant: "في الساعة {{.From}} من يوم {{.Date}}"
explain.when.day: "بين الساعة {{.From}} والساعة {{.To}} من يوم {{.Date}}"
explain.when.days: "بين الساعة {{.From}} من يوم {{.Date}} والساعة {{.To}} من يوم {{.ToDate}}"
explain.who.key: "المفتاح {{.Name}}"
explain.who.user: "المستخدم {{.Name}}"
explain.who.address: "العنوان {{.Name}}"
explain.who.unverified: متصلين بلا مفتاح صالح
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
explain.cause.shared_limit: "والسبب سعة خدمتنا لا حد العميل، فقد استُنفد حد يشترك فيه الجميع: {{.Limit}}."
explain.cause.capacity_exhausted: والسبب سعة خدمتنا لا حد العميل، فلم يبقَ متسع لعدّاد جديد.
explain.cause.admission_unavailable: "والسبب تعطّل مخزن العدادات لدينا لا حد العميل، ولم يكن للفئة {{.Class}} وضع بديل أو كانت مدته قد انتهت."
explain.cause.ceiling: "والسبب تعطّل مخزن العدادات لدينا لا حد العميل، فقد قُيّدت الفئة {{.Class}} بسقف الوضع البديل: {{.Limit}}."
explain.cause.upstream_rate_limited: والسبب أن الخدمة الخلفية نفسها ردّت بالرمز 429، ونقل فلج ردها كما هو.
explain.cause.upstream_failed: والسبب الخدمة الخلفية، فقد تعذّر الوصول إليها أو انقطع ردها، وتلقى المتصل الرمز 502.
explain.cause.upstream_timeout: والسبب الخدمة الخلفية، فهي لم ترد خلال المهلة، وتلقى المتصل الرمز 504.
explain.cause.unauthenticated: والسبب مفتاح API مفقود أو غير معروف أو مُبطَل، لا تجاوز حد.
explain.cause.tenant_mismatch: والسبب ذكر جهة أخرى في مفتاح أو في ترويسة Falaj-Tenant، لا تجاوز حد.
explain.cause.tenant_suspended: والسبب إيقاف الجهة، لا تجاوز حد.
explain.cause.bad_request: والسبب خلل في مسار الطلب أو طريقته أو محتواه، لا تجاوز حد.
explain.cause.abandoned: والسبب الطلب نفسه، فقد كان غير سليم أو قطعه المتصل.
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
explain.outcome.inconclusive: "{{.When}}، لا يظهر {{.Who}} في أي رفض، لكن المرفوضين كانوا أكثر مما يتسع السجل لذكره. ومعرّف الطلب يحسم الأمر."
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
explain.note.searched: "نطاق البحث: {{.Range}}."
explain.note.unattributed: الطلب الذي لا يحمل مفتاحًا صالحًا لا يُنسب إلى أي جهة، ويُعثر عليه بمعرّفه أو بعنوانه.
explain.note.more: تكرر الرفض في فترات أكثر مما يظهر هنا. يُرجى تحديد مدة أقصر لعرض الباقي.
explain.note.clipped: أول هذه المدة أقدم من مدة الاحتفاظ بالسجل.
explain.note.gap: في السجل فجوة قرب ذلك الوقت، فقد تكون الأعداد أقل من الواقع.

explain.reply.greeting: شكرًا لتواصلكم معنا. في ما يلي ما تُظهره سجلاتنا.
explain.reply.your_account: حسابكم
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
explain.reply.limit.ip: "والسبب بلوغ حد عنوان الشبكة الواحد المقرر {{if .AllKinds}}للطلبات التي لا تحمل مفتاح API صالحًا{{else}}لهذا النوع من الطلبات{{end}}: {{.Limit}}."
explain.reply.cause.rate_limited: والسبب بلوغ حد معدل الطلبات المقرر لكم.
explain.reply.cause.concurrency_limited: والسبب بلوغ حد العمليات المتزامنة المقرر لكم.
explain.reply.cause.capacity_exhausted: كانت خدمتنا مشغولة في ذلك الوقت. لم تتجاوزوا حدودكم، ولم يُحتسب ما رُفض من رصيدكم.
explain.reply.cause.admission_unavailable: كان السبب عطلًا لدينا. لم تتجاوزوا حدودكم، ولم يُحتسب ما رُفض من رصيدكم.
explain.reply.cause.upstream_rate_limited: لم تكن حدود حسابكم هي السبب، بل كانت الخدمة التي تنفّذ الطلبات تطلب إبطاء الإرسال بالرمز 429.
explain.reply.cause.upstream_failed: لم تستجب خدمتنا أو انقطع ردها، وذلك عطل لدينا.
explain.reply.cause.upstream_timeout: تأخرت خدمتنا في الرد، وذلك عطل لدينا.
explain.reply.cause.unauthenticated: لم يُرسَل مفتاح API صالح، فقد كان مفقودًا أو مكتوبًا خطأً أو لم يعد فعالًا.
explain.reply.cause.tenant_mismatch: كانت بيانات الاعتماد المرسلة تشير إلى أكثر من حساب.
explain.reply.cause.tenant_suspended: كان حسابكم موقوفًا في ذلك الوقت.
explain.reply.cause.bad_request: تعذّرت علينا قراءة مسار الطلب أو طريقته أو محتواه.
explain.reply.cause.abandoned: كان المحتوى المرسل غير سليم، أو أُغلق الاتصال قبل أن نرد.
explain.reply.advice.rate_limited: للبقاء ضمن الحد، يُرجى توزيع الطلبات على وقت أطول. وعند تلقي الرمز 429 يُرجى انتظار عدد الثواني المذكور في ترويسة Retry-After قبل إعادة المحاولة. وإن احتجتم إلى حد أعلى فيُرجى إبلاغنا.
explain.reply.advice.concurrency_limited: للبقاء ضمن الحد، يُرجى انتظار اكتمال الطلب قبل بدء التالي، فالطلب الملغى قد يظل محتسبًا حتى ينتهي تنفيذه. وإن احتجتم إلى عمليات متزامنة أكثر فيُرجى إبلاغنا.
explain.reply.advice.hopeless: لن يفيد الانتظار ولا إعادة المحاولة، لأن الحد لا يتسع لهذا النوع من الطلبات. وإن احتجتم إليه فيُرجى إبلاغنا.
explain.reply.advice.shared_by_keys: تشترك جميع مفاتيح API لديكم في هذا الحد، فإضافة مفتاح لا ترفعه.
explain.reply.advice.capacity_exhausted: نعتذر عن الإزعاج. يمكن إعادة إرسال الطلب بأمان بعد الرمز 503، مع إطالة الانتظار قبل كل محاولة.
explain.reply.advice.admission_unavailable: نعتذر عن الإزعاج. يمكن إعادة إرسال الطلب بأمان بعد الرمز 503، مع إطالة الانتظار قبل كل محاولة.
explain.reply.advice.upstream_rate_limited: إذا طلبت الخدمة إبطاء الإرسال فيُرجى انتظار المدة المذكورة في ترويسة Retry-After إن وُجدت، وإلا فإطالة الانتظار قبل كل محاولة.
explain.reply.advice.upstream_failed: نعتذر عن الإزعاج. يمكن تكرار طلبات القراءة في أي وقت، أما التعديل فيُرجى التحقق من أنه لم يُنفَّذ قبل تكراره.
explain.reply.advice.upstream_timeout: نعتذر عن الإزعاج. يمكن تكرار طلبات القراءة في أي وقت، أما التعديل فيُرجى التحقق من أنه لم يُنفَّذ قبل تكراره.
explain.reply.advice.unauthenticated: يُرجى إرسال مفتاح صالح بصيغة Bearer في ترويسة Authorization، أو في ترويسة X-API-Key. ونرجو عدم إرسال المفتاح نفسه إلينا في رسالة.
explain.reply.advice.tenant_mismatch: يُرجى إرسال مفاتيح حساب واحد فقط، وعدم ذكر حساب غيره في ترويسة Falaj-Tenant.
explain.reply.advice.tenant_suspended: لا تفيد إعادة المحاولة ما دام الحساب موقوفًا. فإن كان لا يزال موقوفًا فيُرجى الرد على هذه الرسالة لننظر في الأمر.
explain.reply.advice.bad_request: يُرجى التحقق من أن المسار سليم وبلا مقاطع نقطية، وأن طريقة الطلب لا تُستبدل أكثر من مرة، وأن المحتوى مكتمل.
explain.reply.advice.abandoned: يُرجى مراجعة مهلة الانتظار في برنامجكم، والتأكد من أنه يرسل المحتوى كاملًا. وقبل تكرار أي تعديل يُرجى التحقق من أنه لم يُنفَّذ.
explain.reply.outcome.no_refusals: "{{.When}}، لم نرفض أي طلب من {{.Who}}."
explain.reply.outcome.no_traffic: "{{.When}}، لم نسجّل أي طلب من {{.Who}}. يُرجى التحقق من العنوان الذي تتصلون به، ومن مفتاح API المرسل، ومن المنطقة الزمنية."
explain.reply.outcome.past_retention: "{{.When}}، ربما رُفضت طلبات من {{.Who}}، لكننا لم نعد نحتفظ بسجلات ذلك الوقت."
explain.reply.outcome.gap: "{{.When}}، سجلاتنا غير مكتملة، فلا يمكننا الجزم هل رُفضت طلبات من {{.Who}}."
explain.reply.outcome.inconclusive: "{{.When}}، لا تكفي تفاصيل سجلاتنا للجزم هل رُفضت طلبات من {{.Who}}."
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
error.explain_secret_unknown: لا يطابق هذا النص أي مفتاح. فهو ناقص أو مكتوب خطأً أو من بيئة تشغيل أخرى، وكل طلب يُرسل به يتلقى الرمز 401. ويُعثر على تلك الطلبات بمعرّف أحدها أو بعنوان المتصل.
error.request_id_malformed: معرّف الطلب ناقص. يتكوّن المعرّف الكامل من 60 حرفًا، ويرد في ترويسة Falaj-Request-Id في الاستجابة.
error.request_id_unknown: لم تُصدر بيئة التشغيل هذه معرّف الطلب هذا. يُرجى التحقق من نسخه بدقة، ومن بيئة التشغيل التي اتصل بها العميل.
