limits.title: حدود استخدام واجهة API
limits.lead: ما يمكنكم طلبه من هذه الواجهة، ومعنى ردودها عند بلوغ أحد الحدود، ومتى تُعاد المحاولة.

limits.section.essentials: الأساسيات
limits.section.plans: الباقات
limits.section.operations: العمليات
limits.section.retrying: إعادة المحاولة
limits.section.testing: مفاتيح الاختبار
limits.section.headers: الترويسات
limits.section.codes: رموز الردود
limits.section.usage: "الحصص والميزانيات"
limits.section.paid: "العمليات المدفوعة"
limits.section.idempotency: "مفاتيح منع التكرار"

limits.essential.units: "تُحسب المعدلات بالوحدات. يستهلك الطلب وزن عمليته من كل معدل ينطبق عليه، ولا يُقبل إلا إذا اتسعت له جميعها."
limits.essential.refused: "الطلب الذي يُرفض قبل وصوله إلى الخدمة لا يستهلك شيئًا من أي حد."
limits.essential.billed: "تبيّن كل مجموعة عمليات أي طلباتها يُفوتَر. والطلب المفوتر وحدة واحدة مهما كان وزنه، ولا يُفوتَر أبدًا طلب يُرفض قبل وصوله إلى الخدمة. أما ما تدفعونه فيحدده اتفاقكم معنا."
limits.essential.fixed: "هذه الحدود لا تتكيف مع الحمل، فلا تُخفَّض عند انشغال الخدمة. والطلب الذي لا تتسع له الخدمة يتلقى الرد `503`."
limits.essential.deployments: "لكل بيئة تشغيل لهذه الواجهة، كالمنطقة الجغرافية مثلًا، رصيد مستقل. وما يُستهلك في إحداها لا يُخصم من غيرها."
limits.essential.standing: "يعرض الطلب `GET /.falaj/limits`، مع بيانات اعتمادكم المعتادة، حدودكم والمتبقي منها الآن، بما فيها ما اتُّفق عليه لحسابكم خاصة. وهو لا يستهلك شيئًا."
limits.essential.deployments_shared: "لكل بيئة تشغيل لهذه الواجهة، كالمنطقة الجغرافية مثلًا، رصيد مستقل، إلا ما ذُكر أنه يسري على جميع بيئات التشغيل معًا."
limits.essential.usage: "يعرض الطلب `GET /.falaj/usage` استخدامكم في الفترة الحالية، وهو أيضًا لا يستهلك شيئًا."

limits.plans.lead: تشترك جميع العمليات في هذه الحدود، وتُطبَّق إلى جانب حدود كل فئة.
limits.operations.lead: تنقسم العمليات إلى فئات. تشترك عمليات الفئة الواحدة في حدودها، ويخضع كل طلب لحدود المحتوى المذكورة معها.

limits.column.plan: الباقة
limits.column.limit: الحد
limits.column.counted: نطاق الاحتساب
limits.column.operation: العملية
limits.column.weight: الوزن
limits.column.header: الترويسة
limits.column.meaning: المعنى
limits.column.quota: "حصة الطلبات المفوترة"
limits.column.budget: "الميزانية"
limits.column.model: "النموذج"

limits.who.all: جميع الباقات
limits.who.anonymous: دون بيانات اعتماد
limits.limit.closed: غير متاحة
limits.limit.none: لا حد هنا
limits.limit.per_instance: "{{.Amount}}، في كل خادم على حدة"
limits.limit.global: "{{.Amount}}، في جميع بيئات التشغيل معًا"
limits.counted.tenant: الحساب كله
limits.counted.user: كل مستخدم
limits.counted.key: كل مفتاح API
limits.counted.ip: كل عنوان شبكة
limits.counted.ip_everywhere: كل عنوان شبكة، في جميع العمليات
limits.counted.field: "كل قيمة للحقل {{.Name}}"

limits.route.plain: "{{.Match}}"
limits.route.host: "{{.Match}} على {{.Host}}"
limits.route.credential: "{{.Match}} باستخدام {{.Credential}}"
limits.route.host_credential: "{{.Match}} على {{.Host}} باستخدام {{.Credential}}"
limits.credential.key: مفتاح API
limits.credential.jwt: رمز JWT
limits.credential.cookie: ملف تعريف ارتباط الجلسة

limits.class.default: "سائر العمليات ({{.Name}})"
limits.class.unlimited: ليس لهذه الفئة حد معدل خاص بها.
limits.class.public: لا تلزم بيانات اعتماد.
limits.class.exempt: "لا تستهلك هذه العمليات شيئًا من حصة الباقة، ولا من الحدود التي تشترك فيها عملياتها."
limits.class.retry: "مجموع محاولات الطلب الواحد: {{.Attempts}} على الأكثر، خلال {{.Deadline}}."
limits.weigh.all_records: يُضرب الوزن في عدد السجلات.
limits.weigh.all_complexity: يُضرب الوزن في تعقيد الاستعلام.
limits.weigh.records: "يُضرب الوزن في عدد السجلات بعد قسمته على {{.Per}} وتقريب الناتج إلى الأعلى."
limits.weigh.complexity: "يُضرب الوزن في تعقيد الاستعلام بعد قسمته على {{.Per}} وتقريب الناتج إلى الأعلى."

limits.bound.body: "حجم محتوى الطلب: {{.Max}} على الأكثر، عند إرساله وبعد فك ضغطه."
limits.bound.records: "عدد السجلات في الطلب: {{.Max}} على الأكثر."
limits.bound.records_in: "عدد السجلات في الحقل {{.Name}} لا يزيد على {{.Max}}."
limits.bound.files: "عدد الملفات في الطلب: {{.Max}} على الأكثر."
limits.bound.file_size: "حجم الملف الواحد: {{.Max}} على الأكثر."
limits.bound.page_size: "حجم الصفحة ({{.Name}}): {{.Max}} على الأكثر."
limits.bound.depth: "عمق استعلام GraphQL لا يزيد على {{.Max}}."
limits.bound.complexity: "تعقيد استعلام GraphQL لا يزيد على {{.Max}}. يُحسب الحقل بواحد مضافًا إليه ما بداخله من حقول، ويُضرب المجموع في حجم صفحته، مثل `first` أو `limit`."
limits.bound.response: "حجم الرد: {{.Max}} على الأكثر."
limits.bound.duration: "يجب أن يكتمل الطلب ورده كله خلال {{.Max}}."
limits.bound.timeout: "تنتهي مهلة الطلب إذا لم يبدأ رده خلال {{.Max}}."

limits.retry.wait: "إذا حمل الرد ترويسة `Retry-After` فيُرجى الانتظار بعدد ثوانيها، مع زيادة عشوائية يسيرة. المحاولة قبل ذلك تُرفض من جديد."
limits.retry.backoff: "بعد رد `429` أو `503` يخلو منها، يُرجى الانتظار نحو ثانية، ومضاعفة المدة بعد كل رفض جديد، مع الالتزام بعدد المحاولات والمدة المذكورين للعملية."
limits.retry.never: "لا يُكرَّر طلب كان رده `400` أو `401` أو `403` أو `413` أو `422` قبل معالجة السبب."
limits.retry.unsure: "بعد رد `502` أو `504` قد يكون العمل نُفِّذ. يمكن تكرار طلب القراءة، أما التعديل فيُرجى التحقق منه قبل تكراره."
limits.retry.exhausted: "الرد الذي يحمل `X-Should-Retry: false` يعني نفاد حصة أو ميزانية، فلا تُكرَّر المحاولة آليًا. ويبيّن الحقل `resets_at` موعد التجدد."

limits.testing.body: "تشترك مفاتيح الاختبار للحساب في حد واحد منخفض، هو {{.Rate}}، ليمكن بلوغ الرد `429` عمدًا وتجربة آلية إعادة المحاولة لديكم. يُحسب كل طلب بوحدة واحدة مهما كان وزنه. ولا تستهلك مفاتيح الاختبار شيئًا من حدود الحساب نفسه. تصل طلباتها إلى الخدمة موسومة بأنها للاختبار، وتخضع لحدود المحتوى نفسها."

limits.header.policy: "الحدود التي انطبقت على الطلب: `q` عدد الوحدات، و`w` مدتها بالثواني، و`falaj-burst` سعة الدفقة إن اختلفت. والاسم المنتهي باللاحقة `.slots` حد للعمليات المتزامنة."
limits.header.standing: "لكل حد من تلك الحدود: `r` هو المتبقي، و`t` عدد الثواني حتى يزيد."
limits.header.limit: مقدار المعدل الذي رفض الطلب، وإلا فالمعدل الأقل رصيدًا.
limits.header.remaining: الوحدات المتبقية من ذلك المعدل.
limits.header.reset: وقت زيادة رصيد ذلك المعدل، أو وقت إعادة المحاولة عند الرفض، بثواني Unix.
limits.header.retry_after: عدد ثواني الانتظار قبل إعادة المحاولة. لا تُرسل إلا إذا كانت المدة معروفة.
limits.header.reason: رمز سبب الرفض، من القائمة أدناه.
limits.header.request_id: معرّف الطلب، لذكره عند التواصل مع الدعم.
limits.header.should_retry: "قيمتها `false` عند نفاد الحصة أو الميزانية، كي لا تعيد المكتبات البرمجية المحاولة."
limits.header.cost: "تكلفة العملية المدفوعة، إن كانت التكاليف معلنة."
limits.header.budget: "المتبقي من ميزانيتكم بعد العملية المدفوعة، إن كانت التكاليف معلنة."
limits.header.replayed: "قيمتها `true` في الرد المحفوظ لطلب سابق يحمل `Idempotency-Key` نفسه."

limits.codes.lead: "يأتي الرفض بصيغة `application/problem+json`. تعتمد البرامج على الحقل `code`، أما `title` و`detail` فللقراءة، بالعربية أو الإنجليزية بحسب `Accept-Language`."
limits.code.rate_limited: "نفد رصيد أحد معدلاتكم، ويبيّنه الحقل `scope`. تُعاد المحاولة بعد مدة `Retry-After`. وإذا غابت هذه الترويسة فليس لديكم رصيد لهذه العملية، ولن يفيد الانتظار."
limits.code.concurrency_limited: بلغت طلباتكم الجارية حد العمليات المتزامنة. تُعاد المحاولة بعد اكتمال أحدها.
limits.code.capacity_exhausted: "الخدمة مشغولة، أو استنفدت حاليًا ما خُصص لمثل هذه العمليات، وليس السبب أحد حدودكم. تُعاد المحاولة بعد مدة `Retry-After` إن وردت، وإلا فعلى فترات متزايدة."
limits.code.admission_unavailable: يمنعنا عطل لدينا من التحقق من بيانات اعتمادكم أو من حدودكم. تُعاد المحاولة على فترات متزايدة، ببيانات الاعتماد نفسها.
limits.code.bad_request: مسار الطلب أو طريقته أو محتواه غير سليم، أو يحتمل أكثر من قراءة. يُرجى تصحيح الطلب.
limits.code.unauthenticated: "بيانات الاعتماد مفقودة أو منتهية أو غير صالحة. يُرجى إرسال بيانات صالحة. وقد يتلقى العنوان الذي يتكرر إخفاقه الرد `429` بدلًا من ذلك."
limits.code.tenant_mismatch: "يحمل الطلب بيانات اعتماد لحسابين، أو لا تذكر ترويسة `Falaj-Tenant` فيه حسابًا تثبته بيانات اعتماده."
limits.code.tenant_suspended: الحساب موقوف. يُرجى التواصل مع الدعم.
limits.code.body_too_large: محتوى الطلب أكبر مما تسمح به العملية. يُرجى إرسال قدر أقل في كل مرة.
limits.code.bounds_exceeded: "يتطلب الطلب عملًا أكثر مما يُسمح به لطلب واحد، ويذكر الحقل `bound` الحد الذي تجاوزه. يُرجى تقسيمه أو طلب صفحة أصغر."
limits.code.upstream_failed: تعذّر الوصول إلى الخدمة أو انقطع ردها. استهلك الطلب وزنه، وقد يكون نُفِّذ.
limits.code.response_too_large: كان الرد أكبر مما تسمح به العملية. استهلك الطلب وزنه ونُفِّذ. يُرجى طلب قدر أقل في كل مرة. أما الرد الذي بدأ إرساله فيُقطع.
limits.code.upstream_timeout: لم ترد الخدمة خلال المهلة. استهلك الطلب وزنه، وقد يكون تنفيذه جاريًا.
limits.code.quota_exhausted: "نفدت حصة باقتكم لهذه الفترة. ويبيّن `resets_at` و`Retry-After` بداية الفترة التالية. وللمزيد قبل ذلك يلزم تغيير الباقة."
limits.code.budget_exhausted: "المتبقي من ميزانيتكم لا يكفي للمبلغ التقديري للعملية. ويبيّن `resets_at` بداية الفترة التالية. وتُحتسب المبالغ المحجوزة أيضًا، فقد تتسع الميزانية بعد تسويتها."
limits.code.test_key_refused: "تكلّف العملية أموالًا حقيقية، فلا يصلح لها مفتاح الاختبار. يُرجى استخدام مفتاح فعلي."
limits.code.model_not_priced: "لا يذكر الطلب نموذجًا، أو يذكر نموذجًا غير متاح. يُرجى اختيار أحد النماذج المذكورة مع العملية."
limits.code.idempotency_key_required: "تتطلب العملية الترويسة `Idempotency-Key`. يُرجى إرسال مفتاح جديد لكل عمل."
limits.code.idempotency_key_reused: "سبق استخدام المفتاح لطلب مختلف. يُرجى تكرار ذلك الطلب كما هو، أو استخدام مفتاح جديد للعمل الجديد."
limits.code.operation_in_progress: "لم ينتهِ الطلب الأول بهذا المفتاح. تُعاد المحاولة بعد قليل بالمفتاح نفسه."
limits.code.operation_uncertain: "لم يُعرف بعد هل نُفِّذ الطلب الأول بهذا المفتاح. وقد يؤدي مفتاح جديد إلى تنفيذ العمل مرتين، فيُرجى الاستعلام لاحقًا بالطلب `GET /.falaj/operations/{id}`."
limits.code.operation_completed: "انتهى الطلب الأول بهذا المفتاح، لكن تتعذر إعادة رده. فلا داعي لتكراره."

limits.console.tab: صفحة العملاء
limits.console.title: صفحة حدود جاهزة للنشر
limits.console.lead: "تُكتب الصفحة من السياسة السارية، فيلزم تنزيلها من جديد عند تغيّر الحدود. ولا تتضمن المسؤولين ولا الملاحظات ولا السعة والميزانيات المشتركة ولا التكاليف المخفية ولا الحدود المراقَبة ولا الاستثناءات."
limits.console.language: اللغة
limits.console.english: English
limits.console.arabic: العربية
limits.console.plans: الباقات المعروضة
limits.console.classes: الفئات المعروضة
limits.console.classes_help: يُلغى تحديد الفئة التي ليست مساراتها للعملاء. والفئة التي لا تتاح لأي من الباقات المختارة لا تظهر في كل الأحوال.
limits.console.no_plan: يُرجى تحديد باقة واحدة على الأقل.
limits.console.no_class: يُرجى تحديد فئة واحدة على الأقل.
limits.console.update: تحديث المعاينة
limits.console.html: تنزيل HTML
limits.console.markdown: تنزيل Markdown
limits.console.preview: المعاينة
limits.console.linked: "تحيل ردود الرفض إلى {{.URL}}. عند نشر الصفحة هناك يفتح كل رابط على شرح رمزه."
limits.console.unlinked: بعد نشر الصفحة، يُدخل رابطها في حقل «عنوان التوثيق» من إعدادات بيئة التشغيل، فيحيل كل رفض إلى شرح رمزه.
limits.usage.unlimited: "بلا حد"
limits.usage.soft: "{{.Quota}}، ثم يُحتسب التجاوز"
limits.usage.undisclosed_day: "تسري ميزانية يومية"
limits.usage.undisclosed_month: "تسري ميزانية شهرية"
limits.usage.quota: "تحتسب الحصة الطلبات المفوترة في كل العمليات معًا. وبعد نفادها يكون الرد `429 quota_exhausted`، ما لم تكن باقتكم تحتسب التجاوز."
limits.usage.budget: "تحدّ الميزانية ما تحجزه عملياتكم المدفوعة وتنفقه معًا. والعملية التي لا تتسع لها يكون ردها `429 budget_exhausted`، وتستمر العمليات المجانية."
limits.usage.period: "الشهر هو فترة فوترة حسابكم. ويبيّن الحقل `resets_at` في رد الرفض بداية اليوم أو الشهر التالي."
limits.billing.attempted: "يُفوتَر كل طلب يُمرَّر إلى الخدمة، أيًّا كانت نتيجته."
limits.billing.accepted: "يُفوتَر الطلب الذي يكون رمز رده دون `400`."
limits.billing.completed: "يُفوتَر الطلب الذي يكون رمز رده `2xx`."
limits.billing.none: "لا تُفوتَر هذه الطلبات كوحدات، ولا تُحتسب من أي حصة."
limits.cost.undisclosed: "هذه عمليات مدفوعة."
limits.cost.per_request: "عملية مدفوعة: يحجز الطلب {{.Amount}} إلى أن تُعرف تكلفته."
limits.cost.per_record: "عملية مدفوعة: يحجز الطلب {{.Amount}} عن كل سجل إلى أن تُعرف تكلفته."
limits.cost.tokens: "عملية مدفوعة بالأسعار أدناه لكل مليون من رموز النموذج. يحجز الطلب سعر مدخلاته وأقصى مخرجات يسمح بها إلى أن تُعرف تكلفته، فيُستحسن تحديد حد أقصى للمخرجات."
limits.cost.least: "لا يقل ما يحجزه الطلب عن {{.Amount}}."
limits.cost.models: "لا تتاح إلا هذه النماذج. والاسم المنتهي بالعلامة `*` يشمل كل ما يبدأ به."
limits.paid.held: "تحجز العملية المدفوعة مبلغًا تقديريًا قبل تنفيذها، ثم تُسوّى بتكلفتها الفعلية، وقد تزيد عليه أو تنقص."
limits.paid.released: "يُفك الحجز إذا تأكد أن العمل لم يُنفَّذ."
limits.paid.uncertain: "قد تبقى النتيجة غير مؤكدة بعد انتهاء المهلة أو انقطاع الاتصال، فيبقى المبلغ محجوزًا حتى نتحقق منها."
limits.paid.hang_up: "قطع الاتصال لا يلغي العملية المدفوعة ولا تكلفتها."
limits.paid.test_keys: "لا تصلح مفاتيح الاختبار للعمليات المدفوعة."
limits.idempotency.optional: "يُعمل بالترويسة `Idempotency-Key` إن أُرسلت."
limits.idempotency.required: "الترويسة `Idempotency-Key` إلزامية."
limits.idempotency.key: "في العمليات التي تقبل الترويسة `Idempotency-Key` يُرسل مفتاح جديد، مثل UUID، لكل عمل، ويُرسل المفتاح نفسه مع كل إعادة محاولة. فيُنفَّذ العمل ويُفوتَر مرة واحدة على الأكثر، أيًّا كانت بيانات اعتمادكم المستخدمة."
limits.idempotency.replay: "تتلقى إعادة المحاولة الرد الأول نفسه مع `Idempotent-Replayed: true`، أو الرد `409` إن تعذّر ذلك. ولا يُحفظ الرفض بسبب هذه الحدود، فتُعاد المحاولة بعده بالمفتاح نفسه."
limits.idempotency.kept: "يُحفظ المفتاح 100 يوم، ويُحفظ رده 24 ساعة إن لم يتجاوز 1 ميبيبايت."
limits.idempotency.ask: "يبيّن الطلب `GET /.falaj/operations/{id}` ما آلت إليه العملية، والمعرّف فيه هو المفتاح."

error.limits_plan_unknown: "ليس في السياسة باقة باسم {{.Name}}. باقاتها هي {{.Known}}."
error.limits_class_unknown: "ليس في السياسة فئة باسم {{.Name}}. فئاتها هي {{.Known}}."
