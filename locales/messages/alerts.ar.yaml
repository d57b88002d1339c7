alerts.heading: التنبيهات
alerts.lead: يفحص فلج الحالة كل دقيقة، ويبلغ قنواتك عند صدور التنبيه وعند انتهائه.
alerts.tabs: صفحات التنبيهات
alerts.tab.firing: النشطة
alerts.tab.resolved: المنتهية
alerts.tab.channels: القنوات
alerts.tab.rules: القواعد
alerts.nav_count: "لم يُؤكَّد الاطلاع عليها:"
alerts.empty: لا شيء يستدعي الانتباه
alerts.empty_help: يظهر التنبيه هنا حين يتكرر رفض طلبات جهة، أو تقترب حصة أو ميزانية من النفاد، أو يتعطل أحد المخازن.
alerts.unread: تعذّرت قراءة المخزن، فلا تظهر إلا الانقطاعات التي يراها هذا المثيل.
alerts.no_channels: لم تُضف أي قناة، فلا تظهر التنبيهات إلا هنا.
alerts.no_mail: "لم يُحدَّد خادم بريد، فلا تُرسَل التنبيهات ولا تأكيدات تغيير الباقة بالبريد، وتتكرر محاولة إرسالها ثلاثة أيام. يُرجى ضبط \u2066FALAJ_SMTP\u2069 ثم إعادة التشغيل."
alerts.filter: القاعدة
alerts.filter_all: كل القواعد
alerts.critical: حرج
alerts.warning: تحذير
alerts.fired_when: صدر {{.When}}
alerts.acknowledge: تأكيد الاطلاع
alerts.acknowledge_all: تأكيد الاطلاع على الكل
alerts.acknowledged: تم الاطلاع
alerts.acknowledged_by: تم الاطلاع بواسطة {{.Name}} {{.When}}
alerts.acknowledged_done: تم تأكيد الاطلاع. يبقى التنبيه في هذه الصفحة إلى أن ينتهي.
alerts.acknowledged_all_done: تم تأكيد الاطلاع. تبقى التنبيهات في هذه الصفحة إلى أن تنتهي.
alerts.column.alert: التنبيه
alerts.column.fired: وقت الصدور
alerts.column.resolved: وقت الانتهاء
alerts.resolved_empty: لم ينتهِ أي تنبيه بعد
alerts.resolved_empty_help: ينتقل التنبيه إلى هنا تلقائيًا حين يزول سببه.

alerts.rule.fallback: تعطل مخزن العدادات
alerts.rule.fallback_expiring: اقتراب انتهاء الوضع البديل
alerts.rule.ledger_down: تعطل دفتر الحسابات
alerts.rule.replica_lost: فقدان مثيل
alerts.rule.circuit_open: فتح قاطع الدائرة
alerts.rule.route_refused: رفض مسار لدى عدة جهات
alerts.rule.discrepancy: فروق في كشف المزوّد
alerts.rule.uncertain_old: تقادم العمليات غير مؤكدة النتيجة
alerts.rule.failed_credentials: بيانات اعتماد مرفوضة
alerts.rule.budget: نفاد الميزانية
alerts.rule.tenant_refused: رفض طلبات جهة
alerts.rule.quota: نفاد الحصة

alerts.when.fallback: يتعطل مخزن العدادات عشر ثوانٍ.
alerts.when.fallback_expiring: لا يبقى من الوضع البديل لإحدى الفئات أكثر من {{.Threshold}}.
alerts.when.ledger_down: يتعطل مخزن دفتر الحسابات عشر ثوانٍ.
alerts.when.replica_lost: ينقطع مثيل دون إيقاف سليم.
alerts.when.circuit_open: تُفتح دائرة إحدى الخدمات الخلفية.
alerts.when.route_refused: يبلغ عدد الجهات المرفوضة في مسار واحد {{.Threshold}} خلال خمس دقائق، ويشمل الرفض عُشر الجهات التي تستخدم فئته.
alerts.when.discrepancy: يختلف كشف حساب المزوّد عن دفتر الحسابات.
alerts.when.uncertain_old: تبقى عملية غير مؤكدة النتيجة مدة {{.Threshold}}.
alerts.when.failed_credentials: يبلغ عدد الطلبات المرفوضة من عنوان واحد لغياب بيانات الاعتماد أو خطئها {{.Threshold}} خلال خمس دقائق.
alerts.when.budget: يبلغ استهلاك ميزانية جهة أو فئة أو بيئة التشغيل {{.Threshold}}، ثم مرة أخرى عند نفادها.
alerts.when.tenant_refused: يُرفض أكثر من {{.Threshold}} من طلبات جهة في كل دقيقة من خمس دقائق، ولا يقل المرفوض عن 20 طلبًا.
alerts.when.quota: يبلغ استهلاك حصة جهة {{.Threshold}}، ثم مرة أخرى عند نفادها.

alerts.title.fallback: مخزن العدادات متعطل، والوضع البديل مفعَّل
alerts.title.no_fallback: مخزن العدادات متعطل، والطلبات تُرفض
alerts.title.fallback_expiring: ينتهي الوضع البديل في {{.Until}}
alerts.title.ledger_down: دفتر الحسابات متعطل، والطلبات المدفوعة تُرفض
alerts.title.replica_lost: انقطع الاتصال بالمثيل {{.Subject}}
alerts.title.circuit_open: دائرة الخدمة الخلفية {{.Subject}} مفتوحة
alerts.title.route_refused: تُرفض طلبات عدة جهات في {{.Route}}
alerts.title.discrepancy: كشف الحساب {{.Name}} يختلف عن دفتر الحسابات
alerts.title.uncertain_old: عمليات غير مؤكدة النتيجة طال انتظارها
alerts.title.failed_credentials: بيانات اعتماد مرفوضة كثيرة من العنوان {{.Subject}}
alerts.title.tenant_refused: رُفض {{.Share}} من طلبات {{.Tenant}}
alerts.title.quota: استُهلك {{.Share}} من حصة {{.Tenant}}
alerts.title.quota_exhausted: نفدت حصة {{.Tenant}}
alerts.title.budget: استُهلك {{.Share}} من ميزانية {{.Tenant}}
alerts.title.budget_exhausted: نفدت ميزانية {{.Tenant}}
alerts.title.class_budget: استُهلك {{.Share}} من ميزانية الفئة {{.Class}}
alerts.title.class_budget_exhausted: نفدت ميزانية الفئة {{.Class}}
alerts.title.deployment_budget: استُهلك {{.Share}} من ميزانية بيئة التشغيل
alerts.title.deployment_budget_exhausted: نفدت ميزانية بيئة التشغيل

alerts.detail.fallback: "تعطل في {{.Since}}. تواصل هذه الفئات العمل ضمن سقوفها، وتنتهي مهلة أولاها في {{.Until}}: {{.Classes}}. وتردّ بقية الفئات في وضع الإنفاذ بالرمز 503."
alerts.detail.no_fallback: تعطل في {{.Since}}. ليس لأي فئة وضع بديل، فتردّ كل الفئات في وضع الإنفاذ بالرمز 503.
alerts.detail.fallback_expiring: "تعطل مخزن العدادات في {{.Since}}. بعد انتهاء الوضع البديل تردّ هذه الفئات بالرمز 503: {{.Classes}}."
alerts.detail.ledger_down: لم يقبل مخزنه أي كتابة منذ {{.Since}}. لا يمكن حجز أي مبلغ حاليًا، فتردّ الفئات المدفوعة بالرمز 503.
alerts.detail.replica_lost: كانت آخر إشارة منه في {{.Since}}، ولم يتوقف توقفًا سليمًا.
alerts.detail.circuit_open: فُتحت في {{.Since}} لكثرة الطلبات الفاشلة. يُردّ على الطلبات بالرمز 503 إلى أن ينجح طلب تجريبي.
alerts.detail.route_refused:
  zero: "لم يُرفض أي طلب في الفئة {{.Class}} خلال الدقائق الخمس المنتهية في {{.Until}}. عدد الجهات: {{.Tenants}}."
  one: "رُفض طلب واحد في الفئة {{.Class}} خلال الدقائق الخمس المنتهية في {{.Until}}. عدد الجهات: {{.Tenants}}."
  two: "رُفض طلبان في الفئة {{.Class}} خلال الدقائق الخمس المنتهية في {{.Until}}. عدد الجهات: {{.Tenants}}."
  few: "رُفضت {{.Count}} طلبات في الفئة {{.Class}} خلال الدقائق الخمس المنتهية في {{.Until}}. عدد الجهات: {{.Tenants}}."
  many: "رُفض {{.Count}} طلبًا في الفئة {{.Class}} خلال الدقائق الخمس المنتهية في {{.Until}}. عدد الجهات: {{.Tenants}}."
  other: "رُفض {{.Count}} طلب في الفئة {{.Class}} خلال الدقائق الخمس المنتهية في {{.Until}}. عدد الجهات: {{.Tenants}}."
alerts.detail.discrepancy:
  zero: لا فروق. يطالب المزوّد بمبلغ {{.Part}}، والمسجَّل في الدفتر {{.Whole}}.
  one: وُجد فرق واحد. يطالب المزوّد بمبلغ {{.Part}}، والمسجَّل في الدفتر {{.Whole}}.
  two: وُجد فرقان. يطالب المزوّد بمبلغ {{.Part}}، والمسجَّل في الدفتر {{.Whole}}.
  few: وُجدت {{.Count}} فروق. يطالب المزوّد بمبلغ {{.Part}}، والمسجَّل في الدفتر {{.Whole}}.
  many: وُجد {{.Count}} فرقًا. يطالب المزوّد بمبلغ {{.Part}}، والمسجَّل في الدفتر {{.Whole}}.
  other: وُجد {{.Count}} فرق. يطالب المزوّد بمبلغ {{.Part}}، والمسجَّل في الدفتر {{.Whole}}.
alerts.detail.uncertain_old:
  zero: لا عمليات تحجز {{.Part}} منذ {{.Since}}.
  one: عملية واحدة لم تُعرف نتيجتها تحجز {{.Part}}، وتعود إلى {{.Since}}.
  two: عمليتان لم تُعرف نتيجتهما تحجزان {{.Part}}، وتعود أقدمهما إلى {{.Since}}.
  few: "{{.Count}} عمليات لم تُعرف نتيجتها تحجز {{.Part}}، وتعود أقدمها إلى {{.Since}}."
  many: "{{.Count}} عملية لم تُعرف نتيجتها تحجز {{.Part}}، وتعود أقدمها إلى {{.Since}}."
  other: "{{.Count}} عملية لم تُعرف نتيجتها تحجز {{.Part}}، وتعود أقدمها إلى {{.Since}}."
alerts.detail.failed_credentials:
  zero: لم يُرفض أي طلب لغياب بيانات الاعتماد أو خطئها خلال الدقائق الخمس المنتهية في {{.Until}}.
  one: رُفض طلب واحد على الأقل لغياب بيانات الاعتماد أو خطئها خلال الدقائق الخمس المنتهية في {{.Until}}.
  two: رُفض طلبان على الأقل لغياب بيانات الاعتماد أو خطئها خلال الدقائق الخمس المنتهية في {{.Until}}.
  few: رُفضت {{.Count}} طلبات على الأقل لغياب بيانات الاعتماد أو خطئها خلال الدقائق الخمس المنتهية في {{.Until}}.
  many: رُفض {{.Count}} طلبًا على الأقل لغياب بيانات الاعتماد أو خطئها خلال الدقائق الخمس المنتهية في {{.Until}}.
  other: رُفض {{.Count}} طلب على الأقل لغياب بيانات الاعتماد أو خطئها خلال الدقائق الخمس المنتهية في {{.Until}}.
alerts.detail.tenant_refused: بلغ عدد الطلبات المرفوضة {{.Part}} من أصل {{.Whole}} خلال الدقائق الخمس المنتهية في {{.Until}}.
alerts.detail.quota: بلغ عدد الطلبات المحتسبة {{.Part}} من أصل {{.Whole}}. تتجدد الحصة في {{.Until}}.
alerts.detail.budget: بلغ المنفَق والمحجوز {{.Part}} من أصل {{.Whole}}. تتجدد الميزانية في {{.Until}}.

alerts.advice.fallback: يُرجى فحص Redis، أو مساحة قرص مجلد البيانات وسلامته. يعود فلج إلى وضعه تلقائيًا حين يستجيب المخزن.
alerts.advice.fallback_expiring: يُرجى إصلاح المخزن، أو إطالة مدة الوضع البديل لهذه الفئات في السياسة.
alerts.advice.ledger_down: يُرجى فحص PostgreSQL، أو مساحة قرص مجلد البيانات وسلامته. يعود فلج إلى وضعه تلقائيًا حين يستجيب المخزن.
alerts.advice.replica_lost: يُرجى فحص الخادم الذي يعمل عليه وسجله. تصبح العمليات المدفوعة التي كان ينفذها غير مؤكدة النتيجة.
alerts.advice.circuit_open: يُرجى فحص الخدمة الخلفية. تُغلق الدائرة تلقائيًا حين تستجيب.
alerts.advice.route_refused: حين تُرفض جهات كثيرة معًا فقلّما يكون السبب منها. يُرجى مراجعة حدود الفئة وآخر تعديل في السياسة.
alerts.advice.discrepancy: يُرجى اعتماد مبالغ الكشف حيث يكون المزوّد محقًا، ومراجعة الباقي معه.
alerts.advice.uncertain_old: تبقى مبالغها محجوزة حتى التسوية أو فك الحجز. يُرجى مطابقتها مع سجلات المزوّد.
alerts.advice.failed_credentials: قد يكون برنامجًا يستخدم مفتاحًا قديمًا، أو محاولة تخمين. إن كان العنوان مجهولًا فيُرجى حظره قبل وصوله إلى فلج.
alerts.advice.tenant_refused: يُرجى معرفة الحد الذي سبّب الرفض، ثم مساعدة الجهة على إبطاء طلباتها، أو منحها استثناءً أو باقة أكبر.
alerts.advice.quota: يمكن عرض باقة أكبر على الجهة. بعد نفاد الحصة تُرفض الطلبات، أو تُحتسب استخدامًا زائدًا إن كانت الحصة مرنة.
alerts.advice.budget: بعد نفادها تُرفض طلبات الجهة المدفوعة. يُرجى مراجعة أوجه إنفاقها، أو نقلها إلى باقة أكبر.
alerts.advice.shared_budget: بعد نفادها تُرفض الطلبات المدفوعة الخاضعة لها من كل الجهات. يُرجى مراجعة مصادر الإنفاق، أو رفع الميزانية.

alerts.action.fallback: فتح «نظرة عامة»
alerts.action.fallback_expiring: فتح «نظرة عامة»
alerts.action.ledger_down: فتح صفحة الإنفاق
alerts.action.replica_lost: عرض المثيلات
alerts.action.circuit_open: عرض الطلبات المرفوضة
alerts.action.route_refused: عرض الطلبات المرفوضة
alerts.action.discrepancy: فتح كشف الحساب
alerts.action.uncertain_old: فتح قائمة المطابقة
alerts.action.failed_credentials: تفسير الرفض
alerts.action.tenant_refused: تفسير الرفض
alerts.action.quota: عرض الاستخدام
alerts.action.budget: عرض الإنفاق

alerts.rules.fires: يصدر التنبيه حين
alerts.rules.state: الحالة
alerts.rules.enabled: مفعَّلة
alerts.rules.disabled: معطَّلة
alerts.rules.enable: تفعيل
alerts.rules.disable: تعطيل
alerts.rules.change: تعديل العتبة
alerts.rules.range: من {{.Min}} إلى {{.Max}}. القيمة الافتراضية {{.Default}}.
alerts.rules.saved: حُفظت القاعدة، وتسري خلال ثوانٍ.
alerts.unit.percent: النسبة المئوية
alerts.unit.minutes: عدد الدقائق
alerts.unit.hours: عدد الساعات
alerts.unit.tenants: عدد الجهات
alerts.unit.requests: عدد الطلبات

alerts.channels.channel: القناة
alerts.channels.format: النوع
alerts.channels.language: اللغة
alerts.channels.empty: لا قنوات بعد
alerts.channels.empty_help: تتيح القناة تلقي التنبيهات بالبريد، أو في Slack، أو بإشعار Webhook إلى نظامك.
alerts.channels.add: إضافة قناة
alerts.channels.added: أُضيفت القناة. يمكن إرسال رسالة تجريبية للتأكد من عملها.
alerts.channels.target: الرابط أو البريد الإلكتروني
alerts.channels.target_help: يُحفظ الرابط سرًا، ولا يظهر منه لاحقًا إلا اسم المضيف. إن كان في شبكة خاصة فيجب السماح بها أولًا في صفحة إشعارات Webhook.
alerts.channels.test: إرسال تجربة
alerts.channels.tested: وصلت الرسالة التجريبية.
alerts.channels.test_failed: "لم تصل الرسالة التجريبية إلى القناة: {{.Cause}}."
alerts.channels.remove: حذف
alerts.channels.remove_question: حذف القناة {{.Name}}؟
alerts.channels.remove_effect: لن تصلها تنبيهات بعد الآن، ويُحذف ما ينتظر الإرسال إليها.
alerts.channels.removed: حُذفت القناة.
alerts.format.webhook: إشعار Webhook موقَّع
alerts.format.slack: تطبيق Slack أو ما يوافقه
alerts.format.mail: بريد إلكتروني

alerts.notice.firing: "تنبيه في {{.Deployment}}: {{.Title}}"
alerts.notice.resolved: "انتهى التنبيه في {{.Deployment}}: {{.Title}}"
alerts.notice.test: رسالة تجريبية من فلج في {{.Deployment}}
alerts.notice.test_body: هذه القناة تعمل، وستصل التنبيهات إليها.
alerts.notice.lasted: صدر في {{.Fired}}، وانتهى في {{.Resolved}}.
alerts.notice.zone: "المنطقة الزمنية: {{.Zone}}"
alerts.notice.digest:
  zero: "{{.Rule}} (لا تنبيهات)"
  one: "{{.Rule}} (تنبيه واحد)"
  two: "{{.Rule}} (تنبيهان)"
  few: "{{.Rule}} ({{.Count}} تنبيهات)"
  many: "{{.Rule}} ({{.Count}} تنبيهًا)"
  other: "{{.Rule}} ({{.Count}} تنبيه)"
alerts.notice.more:
  zero: ولا تنبيهات أخرى
  one: وتنبيه آخر
  two: وتنبيهان آخران
  few: و{{.Count}} تنبيهات أخرى
  many: و{{.Count}} تنبيهًا آخر
  other: و{{.Count}} تنبيه آخر

alerts.plan.none: «دون باقة»
alerts.plan.subject.changed: أصبحت باقتكم {{.Plan}}
alerts.plan.subject.applied: أصبحت باقتكم {{.Plan}}
alerts.plan.subject.scheduled: ستتغير باقتكم إلى {{.Plan}}
alerts.plan.subject.cancelled: تبقى باقتكم {{.Plan}}
alerts.plan.body.changed: تغيّرت باقة {{.Tenant}} إلى {{.Plan}} في {{.At}}، وهي سارية الآن.
alerts.plan.body.applied: تغيّرت باقة {{.Tenant}} إلى {{.Plan}} في موعدها المقرر، {{.At}}، وهي سارية الآن.
alerts.plan.body.scheduled: ستتغير باقة {{.Tenant}} إلى {{.Plan}} في {{.At}}. وتبقى حدودكم الحالية سارية حتى ذلك الحين.
alerts.plan.body.cancelled: أُلغي التغيير المقرر لباقة {{.Tenant}} في {{.At}}، وتبقى الباقة {{.Plan}}.
alerts.plan.limits: "حدودكم في هذه الباقة:"
alerts.plan.no_limits: لا تفرض هذه الباقة عليكم أي حدود.
alerts.plan.quota: "حصة الطلبات: {{.Amount}}"
alerts.plan.soft_quota: "الطلبات المشمولة: {{.Amount}}، وما زاد عليها يُحتسب استخدامًا زائدًا"
alerts.plan.budget: "ميزانية العمليات المدفوعة: {{.Amount}}"
alerts.plan.plan_limit: "كل الطلبات، {{.Scope}}: {{.Amount}}"
alerts.plan.class_limit: "طلبات الفئة {{.Class}}، {{.Scope}}: {{.Amount}}"
alerts.plan.scope.tenant: لحسابكم
alerts.plan.scope.user: لكل مستخدم
alerts.plan.scope.key: لكل مفتاح
alerts.plan.docs: "مزيد عن هذه الحدود:"

audit.alert_rule_changed: تعديل قاعدة تنبيه
audit.alert_acknowledged: تأكيد الاطلاع على تنبيه
audit.detail.alert_rule: القاعدة
audit.detail.alert_subject: بشأن
audit.detail.alert_count: عدد التنبيهات
audit.detail.alert_threshold: العتبة
audit.detail.alert_state: الحالة
audit.detail.alert_state.on: مفعَّلة
audit.detail.alert_state.off: معطَّلة

error.alert_rule_not_found: لا توجد قاعدة تنبيه بهذا الاسم. يُرجى الاختيار من قائمة القواعد.
error.alert_not_firing: هذا التنبيه غير نشط، أو لم يُحفظ بعد. ربما انتهى في هذه الأثناء.
error.alert_no_threshold: ليس لهذه القاعدة عتبة، ويمكن تفعيلها أو تعطيلها فقط.
error.alert_threshold: العتبة عدد صحيح من {{.Min}} إلى {{.Max}}.
error.alert_channel_format: نوع القناة هو webhook أو slack أو mail.
error.alert_channel_language: لغة القناة هي en أو ar.
error.alert_channel_console: يجب أن يبدأ رابط لوحة التحكم بـ https أو http، دون استعلام أو كلمة مرور، وألا يزيد على 200 حرف.
error.alert_channel_mailbox: يُرجى كتابة عنوان بريد إلكتروني واحد.
error.alert_channel_url: هذا عنوان بريد إلكتروني. يُرجى اختيار البريد الإلكتروني نوعًا للقناة، أو كتابة رابط.
error.alert_channels_full: بلغ عدد القنوات {{.Max}}. يُرجى حذف إحداها أولًا.
