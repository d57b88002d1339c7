replicas.title: المثيلات
replicas.lead: المثيلات التي تخدم بيئة التشغيل هذه. تتشارك رصيدًا واحدًا لكل جهة، ويمكن لأي منها عرض لوحة التحكم.
replicas.single: تعمل بيئة التشغيل هذه بمثيل واحد، يحفظ كل شيء في مجلد بياناته.
replicas.move.title: تشغيل أكثر من مثيل
replicas.move.lead: تُبقي المثيلات واجهتكم متاحة عند تعطّل أحد الأجهزة، وتحتاج إلى Redis وPostgreSQL. تبقى السياسة كما هي، وتستمر المفاتيح وجلسات الدخول في العمل.
replicas.move.backup: أولًا، يُرجى إيقاف هذا الخادم وأخذ نسخة احتياطية من مجلد بياناته.
replicas.move.restore: ثم وضع عنواني الخادمين في هذين المتغيرين، واستعادة النسخة الاحتياطية إليهما.
replicas.move.serve: وأخيرًا، تشغيل العدد المطلوب من المثيلات خلف موزّع الأحمال.
replicas.healthy: المثيلات السليمة
replicas.of: "{{.Healthy}} من {{.Live}}"
replicas.name: المثيل
replicas.health: الحالة
replicas.policy: نسخة السياسة
replicas.binary: إصدار فلج
replicas.started: بدء التشغيل
replicas.leads: القائد
replicas.leads_help: يتولى القائد الأعمال التي تُنفَّذ مرة واحدة، مثل إرسال إشعارات Webhook. وإذا توقف حلّ محله مثيل آخر تلقائيًا.
replicas.self: مصدر هذه الصفحة
replicas.behind: قيد التحديث
replicas.heard: "آخر اتصال {{.When}}"
replicas.health.healthy: سليم
replicas.health.draining: قيد الإيقاف
replicas.health.counters_down: منقطع عن عداداته
replicas.health.ledger_down: منقطع عن دفتر الحسابات
replicas.health.lost: مفقود
replicas.health.left: أُوقف
replicas.up: متصل
replicas.down: غير متاح
replicas.address: العنوان
replicas.server: الخادم
replicas.round_trip: زمن الاستجابة
replicas.millis: "{{.Millis}} ملّي ثانية"
replicas.last_loss: آخر فقدان لبياناته
replicas.topology.single: خادم واحد
replicas.topology.sentinel: Sentinel
replicas.topology.cluster: عنقود
replicas.redis: Redis
replicas.redis_lead: يحفظ العدادات وأعداد العمليات المتزامنة.
replicas.global_redis: Redis المشترك بين البيئات
replicas.global_redis_lead: يحفظ الحدود التي تُحسب عبر بيئات التشغيل.
replicas.redis_down: "غير متاح منذ {{.Since}}. السبب: {{.Cause}}"
replicas.evicts: "سياسة الإخلاء فيه {{.Policy}}، وقد تحذف العدادات عند امتلاء ذاكرته. يُرجى ضبط {{.Setting}}."
replicas.postgres: PostgreSQL
replicas.postgres_lead: يحفظ السياسة والجهات والمبالغ والسجل.
replicas.postgres_down: لا يستجيب، فتُرفض الطلبات المدفوعة والتعديلات، وتستمر بقية الطلبات. تظهر المثيلات أعلاه بآخر حالة معروفة لها.
replicas.banner.redis: "خادم Redis غير متاح منذ {{.Since}}، وتتبع كل فئة سياسة الانقطاع الخاصة بها. لا يحتاج التعافي إلى إعادة تشغيل."
replicas.banner.global_redis: "خادم Redis المشترك بين البيئات غير متاح منذ {{.Since}}، والطلبات الخاضعة لحد مشترك بين البيئات تتبع سياسة الانقطاع في فئتها."
replicas.banner.others: "انقطعت المثيلات التالية عن عداداتها، وتتبع كل فئة فيها سياسة الانقطاع الخاصة بها: {{.Names}}."
replicas.banner.link: عرض المثيلات
