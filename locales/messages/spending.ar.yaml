spending.title: الإنفاق
spending.lead: ما تحجزه العمليات المدفوعة وما تكلّفه، وما بقي منها للمطابقة.
spending.tab.budgets: الميزانيات
spending.tab.queue: بانتظار المطابقة
spending.tab.operations: العمليات
spending.tab.statements: كشوف الحساب
spending.nav_waiting: "بانتظار المطابقة:"
spending.not_a_cap: الميزانية هنا لا تضع سقفًا لفاتورة المزوّد، بل تحدّ مما تقبله البوابة فقط؛ فقد يحتسب المزوّد أكثر من المحجوز، أو يحتسب طلبات لم تمرّ بالبوابة.
spending.empty: لا توجد فئة مدفوعة بعد
spending.empty_help: عند تحديد تكلفة تقديرية لفئة ترسل رسائل أو تستدعي نموذجًا، تُحجز طلباتها من الميزانيات قبل إرسالها.
spending.empty_link: فتح السياسة
spending.deployment: كل العمليات المدفوعة
spending.spent: المُنفَق
spending.held: المحجوز
spending.left: المتبقي
spending.no_budget: خلال هذا الشهر، دون ميزانية خاصة.
spending.exhausted: نفدت
spending.resets: الميزانية {{.Budget}}، وتتجدد {{.When}}.
spending.waiting_link: بدء المطابقة
spending.estimate.request: تحجز {{.Amount}} لكل طلب.
spending.estimate.record: تحجز {{.Amount}} لكل سجل. التكاليف أدناه للطلب كاملًا.
spending.estimate.tokens: تحجز بحسب رموز النموذج في كل طلب وأسعارها.
spending.median: الوسيط
spending.p95: المئين 95
spending.max: الأعلى
spending.sum_reserved: إجمالي المحجوز
spending.sum_charged: إجمالي التكلفة
spending.overruns: تجاوزات الحجز

spending.advice.too_few: "البيانات لا تكفي للحكم على التقدير. عدد التكاليف المطلوب أن تبلّغ عنها الخدمة الخلفية: {{.Needed}}، والمتوفر: {{.Have}}."
spending.advice.fits: التقدير مناسب لهذه التكاليف.
spending.advice.raise: التقدير منخفض، فقد يتجاوز الإنفاق الميزانية. يغطي مبلغ {{.Proposed}} نسبة 95% من هذه التكاليف.
spending.advice.lower: التقدير أعلى من اللازم، فتُرفض الطلبات قبل نفاد الميزانية. يغطي مبلغ {{.Proposed}} نسبة 95% من هذه التكاليف.
spending.advice.model_low: كثيرًا ما تتجاوز التكلفة المبلغ المحجوز. يُرجى التحقق من المدخلات التي لا يحملها الطلب، كالملفات المرتبطة ونتائج الأدوات، ورفع الحد الأدنى للحجز أو قيمة max_output للنموذج.
spending.advice.model_high: تستهلك معظم الطلبات أقل من نصف ما تحجزه، فتُرفض قبل نفاد الميزانية. يُستحسن أن تحدد الطلبات قيمة أدق في max_tokens، أو خفض قيمة max_output للنموذج.

spending.propose: إنشاء مسودة بهذا التقدير
spending.draft_note: تقدير للفئة {{.Class}} يغطي 95% من أحدث تكاليفها.
spending.record: وثيقة السياسة
spending.operation: العملية
spending.tenant: الجهة
spending.no_tenant: بلا جهة
spending.user: المستخدم
spending.class: الفئة
spending.model: النموذج
spending.reference: مرجع المزوّد
spending.request: معرّف الطلب
spending.state: الحالة
spending.reserved: المبلغ المحجوز
spending.cost: التكلفة
spending.reserved_at: وقت الحجز
spending.ended_at: وقت الانتهاء
spending.status: رمز حالة الخدمة الخلفية
spending.version: نسخة السياسة
spending.by: منفّذ المطابقة
spending.pending: قيد الانتظار
spending.running: ما زالت البوابة تعمل عليها.
spending.overrun: تجاوزت الحجز
spending.disputed: تكلفة متعارضة
spending.answer_cost: التكلفة في الاستجابة
spending.corrected: مصحَّحة
spending.export: تصدير CSV

spending.queue.uncertain: العمليات غير مؤكدة النتيجة
spending.queue.uncertain_lead: ربما احتسب المزوّد تكلفة هذه العمليات، فيبقى مبلغ كل منها محجوزًا حتى تسويتها أو فك حجزها. الأقدم أولًا.
spending.queue.pending: العمليات قيد الانتظار
spending.queue.pending_lead: يسوّيها التطبيق عبر API عند اكتمال عملها. لا حاجة إلى التدخل إلا إذا تأخرت.
spending.queue.all_pending: كل العمليات قيد الانتظار
spending.queue.empty: لا توجد عمليات غير مؤكدة النتيجة
spending.queue.empty_help: تظهر العملية هنا إذا ضاع ردّها، كما يحدث عند انتهاء المهلة أو توقف البوابة.
spending.queue.holding: المحجوز {{.Held}}، وبدأت أقدمها {{.Oldest}}.
spending.queue.known: ما نعرفه
spending.queue.actions: المطابقة

spending.check.status: كان رمز الرد {{.Status}}.
spending.check.pending: يُرجى التحقق من أن مهمتها ما زالت في الطابور أو قيد التنفيذ.
spending.check.reference: يُرجى البحث عن {{.Reference}} لدى المزوّد.
spending.check.cost: الأرجح أنها نُفِّذت. يُرجى البحث عن تكلفتها في سجل الاستخدام لدى المزوّد.
spending.check.logs: يُرجى البحث عن المعرّف في سجل الخدمة الخلفية، ثم في سجل المزوّد في الوقت نفسه.
spending.check.asked: يُستعلم عنها أيضًا من رابط الحالة.
spending.settle: تسوية
spending.settle_question: تسوية {{.Name}}؟
spending.settle_effect: للعمل الذي نُفِّذ. تُحتسب التكلفة على الفترة التي بدأت فيها العملية.
spending.settle_done: تمت تسوية {{.Name}} بمبلغ {{.Amount}}.
spending.release: فك الحجز
spending.release_question: فك حجز {{.Name}}؟
spending.release_effect: فقط للعمل الذي تأكد أنه لم يُنفَّذ. يعود المبلغ إلى الميزانية، وتتطلب إعادة المحاولة مفتاحًا جديدًا.
spending.release_done: فُكّ حجز {{.Name}}.
spending.correct: تصحيح التكلفة
spending.correct_effect: إن كانت فترة فوترتها قد أُغلقت، فيُصدَّر الفرق تعديلًا بتاريخ اليوم.
spending.correct_done: أصبحت تكلفة {{.Name}} {{.Amount}}.
spending.amount: التكلفة الفعلية
spending.note: ملاحظة
spending.note_help: أساس القرار. تُحفظ في سجل التدقيق.
spending.note_missing: يُرجى ذكر أساس القرار، مثل ما يظهر في سجل المزوّد.
spending.filter.all: الكل
spending.filter.tenant: معرّف الجهة
spending.filter.from: من
spending.filter.to: إلى
spending.filter.overrun: التجاوزات فقط
spending.error.unknown_state: يجب أن تكون الحالة reserved أو pending أو uncertain أو settled أو released، أو أن تُترك فارغة.
spending.operations.empty: لا توجد عمليات
spending.operations.empty_help: يظهر هنا كل طلب مدفوع، وكل طلب يُحفظ من أجل مفتاح منع التكرار. عند استخدام التصفية، يمكن توسيعها.
spending.operations.none_yet: لا نتائج حتى الآن
spending.operations.none_yet_help: توقف البحث مؤقتًا. يمكن متابعته في الصفحة التالية، أو حصره بفئة أو تاريخ.

spending.upload.title: مطابقة كشف حساب المزوّد
spending.upload.lead: تُعرض الفروق أولًا، ولا تتغير أي عملية قبل تطبيقها.
spending.upload.file: كشف الحساب بصيغة CSV
spending.upload.file_help: يلزم عمود للمبالغ، وآخر لمعرّفات عملياتنا أو لمراجع المزوّد. أقصى عدد للأسطر {{.Lines}}، وأقصى حجم بالميبيبايت {{.MiB}}.
spending.upload.scope: التواريخ والفئات
spending.upload.scope_help: إن تُركت فارغة، فهي الأيام التي يغطيها الملف وفئات العمليات الواردة فيه.
spending.upload.reading: الأعمدة وترتيب التاريخ
spending.upload.id_column: عنوان عمود المعرّف
spending.upload.amount_column: عنوان عمود المبلغ
spending.upload.order: ترتيب التاريخ
spending.upload.order_shown: كما يتبيّن من الملف
spending.upload.order_dmy: اليوم ثم الشهر ثم السنة
spending.upload.order_mdy: الشهر ثم اليوم ثم السنة
spending.upload.compare: مقارنة
spending.upload.in_row: "الصف {{.Row}}: {{.Problem}}"

spending.statements.empty: لم يُقارَن أي كشف حساب بعد

spending.statement.label: كشف الحساب
spending.statement.numbered: كشف الحساب {{.Number}}
spending.statement.days: من {{.From}} إلى {{.To}}
spending.statement.compared: وقت المقارنة
spending.statement.theirs: في كشف الحساب
spending.statement.ours: المسوّى في دفاترنا
spending.statement.booked: في دفاترنا
spending.statement.agreed: العمليات المتطابقة
spending.statement.unresolved: الفروق المتبقية
spending.statement.agrees: كشف الحساب مطابق لدفاترنا.
spending.statement.unmatched: لا يطابق أي سطر عملية من عملياتنا. قبل تطبيق أي شيء، يُرجى مراجعة التواريخ والفئات وعمود المعرّف أدناه.
spending.statement.summary_only: لم يبقَ من هذا الكشف إلا إجمالياته. لعرض فروقه، يُرجى مقارنة الملف من جديد.
spending.statement.difference: الفرق
spending.statement.count: العدد
spending.statement.row: الصف
spending.statement.reading: ما شملته المقارنة
spending.statement.range: الأيام
spending.statement.classes: الفئات
spending.statement.columns: الأعمدة المقروءة
spending.statement.lines: الأسطر
spending.statement.negated: قُرئت مبالغه السالبة على أنها رسوم.
spending.statement.outside: أسطر مستبعدة لأيام أخرى

spending.kind.unknown: محتسبة ولا نعرفها
spending.kind.not_charged: مسجّلة لدينا وغير محتسبة
spending.kind.other_amount: محتسبة بمبلغ آخر
spending.kind.open_charged: مفتوحة لدينا ومحتسبة
spending.kind.open_absent: غير مؤكدة النتيجة وليست في الكشف
spending.kind.ambiguous: تطابق أكثر من عملية
spending.kind.untraceable: يتعذّر تتبّعها
spending.kind.undecided: بلا مبلغ نهائي

spending.kind_help.unknown: طلبات لم تمرّ بالبوابة، أو رسوم أخرى، أو عمليات لم يصلنا مرجعها.
spending.kind_help.not_charged: تمت تسويتها لدينا بتكلفة، وقد ترد في الكشف التالي.
spending.kind_help.other_amount: يختلف مبلغها بما يتجاوز التقريب، أو سبق أن فككنا حجزها.
spending.kind_help.open_charged: غير مؤكدة النتيجة أو قيد الانتظار، والكشف يبيّن تكلفتها.
spending.kind_help.open_absent: ربما لم تُنفَّذ، وربما تُحتسب لاحقًا.
spending.kind_help.ambiguous: المعرّف مشترك بين عدة عمليات. يُرجى إضافة عمود للجهة أو لمرجع المزوّد.
spending.kind_help.untraceable: لا مرجع لها لدينا، والكشف لا يستخدم معرّفاتنا. قد تكون ضمن المحتسبة التي لا نعرفها.
spending.kind_help.undecided: لا يذكر الكشف مبلغًا لها أو يذكر مبلغًا مستردًا فقط، أو أنها ما زالت قيد التنفيذ.

spending.apply.title: التطبيق على دفاترنا
spending.apply.lead: يُحفظ كل تغيير في سجل التدقيق، وتُتخطّى العملية التي تغيّرت بعد المقارنة.
spending.apply.kind.open_charged: تسوية العمليات المفتوحة بمبلغ الكشف ({{.Number}})
spending.apply.kind.other_amount: تصحيح التكاليف إلى مبلغ الكشف ({{.Number}})
spending.apply.kind.open_absent: فك حجز العمليات غير مؤكدة النتيجة لغيابها عن الكشف ({{.Number}})
spending.apply.help.open_charged: تتحول مبالغها المحجوزة إلى تكاليف.
spending.apply.help.other_amount: في فترة فوترة مغلقة، يصبح كل فرق تعديلًا بتاريخ اليوم.
spending.apply.help.open_absent: الغياب ليس دليلًا. يُختار هذا فقط إذا كان الكشف نهائيًا وشاملًا لهذه الأيام والفئات.
spending.apply.submit: تطبيق
spending.apply.none: يُرجى تحديد تغيير واحد على الأقل لتطبيقه.
spending.apply.applied: "طُبِّق: {{.Number}}"
spending.apply.skipped: "تم تخطّيه: {{.Number}}"
spending.apply.done: "ما طُبِّق: {{.Applied}}. ما تم تخطّيه لتغيّره بعد المقارنة: {{.Skipped}}."
spending.apply.partly: "ما طُبِّق: {{.Applied}}. ما تم تخطّيه: {{.Skipped}}. المتبقي: {{.Remaining}}. يُرجى التطبيق مرة أخرى للمتابعة."

audit.statement_applied: تطبيق كشف حساب المزوّد
audit.detail.statement_name: الملف
audit.detail.statement_kind: التغيير
audit.detail.statement_kind.open_charged: تسوية بمبلغ الكشف
audit.detail.statement_kind.other_amount: تصحيح إلى مبلغ الكشف
audit.detail.statement_kind.open_absent: فك الحجز للغياب عن الكشف
audit.detail.statement_applied: ما طُبِّق
audit.detail.statement_skipped: ما تم تخطّيه

error.spending_no_class: لا توجد فئة مدفوعة باسم {{.Class}}. يُرجى التحقق من اسمها في السياسة.
error.spending_no_proposal: لا يوجد تقدير أفضل للفئة {{.Class}}؛ فتقديرها مناسب، أو تكاليفها المُبلَّغ عنها قليلة، أو أنها مسعّرة برموز النموذج.
error.statement_too_large: حجم الملف يتجاوز {{.MiB}} ميبيبايت. يُرجى تصدير أيام أو أعمدة أقل في كل مرة.
error.statement_too_many_lines: يتجاوز عدد أسطر الملف {{.Max}}. يُرجى تصدير أيام أقل في كل مرة.
error.statement_no_header: لا يوجد صف يسمّي الأعمدة. يُرجى إضافة صف عناوين مثل operation_id,amount,date فوق البيانات، أو تحديد عنواني عمودي المعرّف والمبلغ.
error.statement_no_id: "لا يوجد عمود لمعرّفات عملياتنا أو لمراجع المزوّد. يُرجى تحديد عنوان عمود المعرّف من بين هذه العناوين: {{.Titles}}"
error.statement_no_amount: "لا يوجد عمود للمبالغ. يُرجى تحديد عنوان عمود المبلغ من بين هذه العناوين: {{.Titles}}"
error.statement_two_amounts: قد يكون المبلغ المحتسب في {{.First}} أو في {{.Second}}. يُرجى تحديد عنوان عمود المبلغ، أو حذف العمود الآخر.
error.statement_no_lines: في الملف صف عناوين ولا رسوم تحته. يُرجى تصديره من جديد.
error.statement_amount: «{{.Value}}» ليس مبلغًا، أو أنه يتجاوز بالمجموع اثني عشر رقمًا. يُرجى كتابة رقم مثل 0.25.
error.statement_decimals: قد يكون الفاصل في «{{.Value}}» للآلاف أو للكسور، أو أنه يخالف بقية الصفوف. يُرجى كتابة كل المبالغ بنقطة عشرية دون فواصل أخرى.
error.release_amount: "فك الحجز يعيد المبلغ المحجوز كله ولا يحتسب شيئًا. يُرجى حذف المبلغ، أو تسوية العملية به."
error.statement_currency: المبلغ بعملة {{.Value}}، ودفاترنا بعملة {{.Currency}}. لا تُحوَّل العملات تلقائيًا، فيُرجى تحويل المبالغ بسعر الصرف المعتمد في الفاتورة.
error.statement_date: «{{.Value}}» ليس تاريخًا. يُرجى كتابته بالسنة فالشهر فاليوم، مع الوقت أو دونه.
error.statement_date_order: "قد يبدأ «{{.Value}}» باليوم أو بالشهر، ولا يبيّن ذلك أي تاريخ آخر. يُرجى تحديد ترتيب التاريخ: dmy أو mdy."
error.statement_order: يجب أن يكون ترتيب التاريخ dmy أو mdy، أو أن يُترك فارغًا.
error.statement_no_range: لا يوجد في الملف عمود للتواريخ. يُرجى تحديد أول الأيام التي يغطيها وآخرها.
error.statement_outside: كل تواريخ الملف خارج الأيام المحددة. يُرجى تغيير البداية والنهاية، أو تركهما فارغتين.
error.statement_not_found: "لا يوجد كشف حساب بهذا الرقم. عدد أحدث الكشوف المحفوظة: {{.Max}}."
error.statement_no_detail: تُحفظ الفروق لأحدث الكشوف فقط، وعددها {{.Max}}. يُرجى مقارنة الملف من جديد.
error.statement_kinds: يُرجى اختيار نوع أو أكثر من open_charged و other_amount و open_absent، فلا يمكن تطبيق غيرها.

spending.waiting:
  zero: لا عمليات غير مؤكدة النتيجة تحجز {{.Held}} ({{.Oldest}}).
  one: عملية واحدة غير مؤكدة النتيجة تحجز {{.Held}}، وقد بدأت {{.Oldest}}.
  two: عمليتان غير مؤكدتي النتيجة تحجزان {{.Held}}، وبدأت أقدمهما {{.Oldest}}.
  few: "{{.Count}} عمليات غير مؤكدة النتيجة تحجز {{.Held}}، وبدأت أقدمها {{.Oldest}}."
  many: "{{.Count}} عملية غير مؤكدة النتيجة تحجز {{.Held}}، وبدأت أقدمها {{.Oldest}}."
  other: "{{.Count}} عملية غير مؤكدة النتيجة تحجز {{.Held}}، وبدأت أقدمها {{.Oldest}}."

spending.sample:
  zero: لا تكاليف مُبلَّغ عنها
  one: آخر تكلفة مُبلَّغ عنها
  two: آخر تكلفتين مُبلَّغ عنهما
  few: آخر {{.Count}} تكاليف مُبلَّغ عنها
  many: آخر {{.Count}} تكلفة مُبلَّغ عنها
  other: آخر {{.Count}} تكلفة مُبلَّغ عنها

spending.statement.lines_added:
  zero: لا أسطر
  one: سطر واحد
  two: مجموع سطرين
  few: مجموع {{.Count}} أسطر
  many: مجموع {{.Count}} سطرًا
  other: مجموع {{.Count}} سطر
