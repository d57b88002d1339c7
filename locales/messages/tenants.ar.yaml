tenants.total:
  zero: لا توجد جهات
  one: جهة واحدة
  two: جهتان
  few: "{{.Count}} جهات"
  many: "{{.Count}} جهة"
  other: "{{.Count}} جهة"
tenants.add: إضافة جهة
tenants.create: إضافة الجهة
tenants.created_done: أُضيفت الجهة. يلزمها مفتاح لتبدأ إرسال الطلبات.
tenants.empty: لا توجد جهات بعد
tenants.empty_help: الجهة هي أحد عملائكم أو إحدى خدماتكم الداخلية، وتشترك مفاتيحها كلها في حدودها.
tenants.search: بحث
tenants.search_label: الاسم أو المعرّف
tenants.show_all: عرض الكل
tenants.no_match: لا توجد جهة مطابقة
tenants.no_match_help: يمكن البحث بجزء من الاسم أو المعرّف. لا فرق في الهمزات والتاء المربوطة والتشكيل.
tenants.status: الحالة
tenants.active: نشطة
tenants.suspended: موقوفة
tenants.overridden: لها استثناء
tenants.on_plan: "الباقة: {{.Name}}"
tenants.no_plan: بلا باقة
tenants.no_language: غير محددة
tenants.language.ar: العربية
tenants.language.en: الإنجليزية
tenants.field.id: المعرّف
tenants.field.id_help: يصل إلى الخدمة الخلفية في ترويسة Falaj-Tenant، ولا يمكن تغييره لاحقًا.
tenants.field.name: الاسم
tenants.field.plan: الباقة
tenants.field.plan_help: تسري الترقية فورًا. أما الباقة التي تخفض أي حد فتنتظر نهاية فترة الفوترة.
tenants.field.service_plan_help: تسري الباقة الجديدة للخدمة الداخلية فورًا.
tenants.field.kind: النوع
tenants.field.kind_help: الخدمة الداخلية هي إحدى خدماتكم. لا تثبت هويتها إلا بمفتاح API، وليست لها فترة فوترة.
tenants.field.billing_day: بداية فترة الفوترة
tenants.field.billing_day_help: إذا كان الشهر أقصر من هذا اليوم بدأت الفترة في آخر أيامه.
tenants.calendar_month: مع بداية كل شهر ميلادي
tenants.billing_day: اليوم {{.Day}} من كل شهر
tenants.period: فترة الفوترة الحالية
tenants.period_range: من {{.First}} إلى {{.Last}}
tenants.kind.customer: عميل
tenants.kind.service: خدمة داخلية
tenants.all_kinds: الكل
tenants.plan.current: "{{.Plan}} (الحالية)"
tenants.plan.now: "{{.Plan}} (فورًا)"
tenants.plan.from: "{{.Plan}} (ابتداءً من {{.Date}})"
tenants.pending.short: "{{.Plan}} ابتداءً من {{.Date}}"
tenants.pending.notice: تنتقل هذه الجهة إلى الباقة {{.Plan}} في {{.Date}}، مع بداية فترة الفوترة التالية.
tenants.pending.notice_no_plan: تنتهي باقة هذه الجهة في {{.Date}}، مع بداية فترة الفوترة التالية.
tenants.pending.until: وتحتفظ حتى ذلك الحين بحدود الباقة {{.Plan}}.
tenants.pending.cancel: إلغاء التخفيض
tenants.pending.cancelled: أُلغي تخفيض الباقة.
tenants.pending.force: تخفيض الباقة الآن
tenants.pending.force_question: تخفيض باقة الجهة {{.Name}} الآن؟
tenants.pending.force_effect: تسري الحدود الأقل على طلبها التالي قبل انتهاء فترة الفوترة، ويبقى ما استخدمته محسوبًا.
tenants.pending.forced: الباقة الجديدة سارية الآن.
tenants.field.language: لغة رسائل الرفض
tenants.field.language_help: للطلبات التي لا تحدد لغة.
tenants.field.contact: بريد التواصل
tenants.field.contact_help: يصله تأكيد بالحدود الجديدة عند كل تغيير في الباقة، بلغة الجهة.
tenants.created: تاريخ الإنشاء
tenants.reason: السبب
tenants.reason_help: يُحفظ في سجل التدقيق، ولا تراه الجهة.
tenants.because: "السبب: {{.Reason}}"

tenants.tabs: هذه الجهة
tenants.tab.limits: الحدود
tenants.tab.history: سجل الرفض
tenants.tab.keys: المفاتيح
tenants.tab.overrides: الاستثناءات
tenants.tab.settings: الإعدادات

tenants.limits.title: الحدود الآن
tenants.limits.limit: الحد
tenants.limits.from: المصدر
tenants.limits.now: الآن
tenants.limits.source: "{{.Field}}: {{.Level}}"
tenants.limits.all_classes: جميع الفئات
tenants.limits.test_keys: مفاتيح الاختبار
tenants.limits.test_scope: لجميع مفاتيح الاختبار معًا، بدلًا من الحدود أعلاه
tenants.limits.test_source: إعدادات الهوية
tenants.limits.unlimited: "فئات ليس لها حد خاص بها:"
tenants.limits.scope.tenant: للجهة كلها
tenants.limits.scope.user: لكل مستخدم
tenants.limits.scope.key: لكل مفتاح
tenants.limits.scope.ip: لكل عنوان
tenants.limits.scope.field: لكل قيمة من قيم الحقل
tenants.limits.scope.deployment: مشترك مع جميع المتصلين
tenants.limits.separate: لكلٍّ رصيده الخاص
tenants.limits.left: المتبقي {{.Left}}
tenants.limits.room: (يتجدد {{.When}})
tenants.limits.used: المستهلَك
tenants.limits.busy: قيد التنفيذ
tenants.traffic: الطلبات المقبولة والمرفوضة
tenants.explain: تفسير الرفض
tenants.reset: إعادة ضبط الرصيد
tenants.reset_question: إعادة ضبط الرصيد المتاح للجهة {{.Name}}؟
tenants.reset_effect: يعود الرصيد كاملًا للجهة ومستخدميها ومفاتيحها في جميع الفئات. ولا تتأثر الطلبات قيد التنفيذ ولا الحدود المشتركة مع غيرها.
tenants.reset_done: أُعيد ضبط الرصيد المتاح.

tenants.profile: بيانات الجهة
tenants.in_file: هذه الجهة مذكورة في ملف السياسة. يبقى التعديل هنا ساريًا حتى تتغير القيمة نفسها في الملف.
tenants.saved: حُفظت بيانات الجهة.
tenants.plan_breaks_override: أحد استثناءات الجهة لا يناسب هذه الباقة. يُرجى تعديله أو إزالته أولًا.
tenants.suspension: إيقاف الجهة
tenants.suspend: إيقاف
tenants.suspend_question: إيقاف الجهة {{.Name}}؟
tenants.suspend_effect: تُرفض طلبات الجهة الموقوفة بالرمز 403، وتبقى مفاتيحها واستثناءاتها وسجلها محفوظة.
tenants.suspended_notice: هذه الجهة موقوفة، وطلباتها مرفوضة.
tenants.resume: رفع الإيقاف
tenants.resumed: رُفع الإيقاف.

tenants.keys.empty: لا توجد مفاتيح بعد
tenants.keys.empty_help: يُحتسب الطلب لهذه الجهة إذا حمل أحد مفاتيحها.
tenants.keys.key: المفتاح
tenants.keys.as_user: يُحتسب للمستخدم {{.User}}
tenants.keys.last_used: آخر استخدام
tenants.keys.never_used: لم يُستخدم
tenants.keys.just_used: خلال الدقيقة الأخيرة
tenants.keys.source.issued: أصدره فلج
tenants.keys.source.imported: مستورد
tenants.keys.source.file: من ملف السياسة
tenants.keys.works: نشط
tenants.keys.rotated: قيد الاستبدال
tenants.keys.stops: يتوقف {{.When}}
tenants.keys.replaced: مستبدَل
tenants.keys.revoked: مُبطَل
tenants.keys.issue_title: إصدار مفتاح
tenants.keys.issue_lead: يشترك مفتاح الإنتاج الجديد في رصيد الجهة ولا يزيده.
tenants.keys.issue: إصدار المفتاح
tenants.keys.name_help: الغرض من المفتاح، مثل «تطبيق الجوال».
tenants.keys.user: المستخدم
tenants.keys.user_help: لا تسري حدود المستخدم إلا على مفتاح حُدد له مستخدم.
tenants.keys.test: مفتاح اختبار
tenants.keys.test_help: "لتجربة إعادة المحاولة. لمفاتيح الاختبار حد منخفض خاص بها ({{.Rate}})، ولا تستهلك رصيد الإنتاج، وتصل طلباتها إلى الخدمة الخلفية موسومة بأنها للاختبار."
tenants.keys.new_test_title: "مفتاح اختبار جديد: {{.Name}}"
tenants.keys.new_title: "مفتاح جديد: {{.Name}}"
tenants.keys.curl_title: تجربة المفتاح
tenants.keys.curl_lead: تُضاف هذه الترويسة إلى أمر curl موجَّه إلى البوابة.
tenants.keys.import_title: استيراد مفتاح تستخدمه الجهة حاليًا
tenants.keys.import_lead: يكفي إدخال المفتاح أو بصمته. لا تُحفظ إلا البصمة، ويظل المفتاح يصل إلى الخدمة الخلفية.
tenants.keys.secret: المفتاح
tenants.keys.digest: أو بصمته بخوارزمية SHA-256
tenants.keys.import: استيراد المفتاح
tenants.keys.imported: استُورد المفتاح، وهو يعمل الآن.
tenants.keys.rotate: تدوير
tenants.keys.rotate_question: تدوير المفتاح {{.Name}}؟
tenants.keys.rotate_effect: يصدر مفتاح جديد بالاسم والمستخدم نفسيهما، ويعمل المفتاحان معًا ريثما تنتقل الجهة إلى الجديد.
tenants.keys.overlap: مدة بقاء المفتاح القديم
tenants.keys.no_overlap: بلا مهلة، يتوقف الآن
tenants.keys.old_works: يعمل المفتاح القديم حتى {{.Until}}.
tenants.keys.old_stopped: توقف المفتاح القديم عن العمل.
tenants.keys.revoke: إبطال
tenants.keys.revoke_question: إبطال المفتاح {{.Name}}؟
tenants.keys.revoke_effect: يتوقف عن العمل فورًا، ولا يمكن استخدامه بعد ذلك أبدًا.
tenants.keys.revoke_done: أُبطل المفتاح.
error.tenant_key_or_digest: يُرجى إدخال المفتاح أو بصمته، وترك الحقل الآخر فارغًا.

tenants.overrides.empty: لا توجد استثناءات
tenants.overrides.empty_help: يغيّر الاستثناء حدود فئة واحدة لهذه الجهة وحدها، لإطلاق منتج أو لاتفاق خاص مثلًا.
tenants.overrides.add: إضافة استثناء
tenants.overrides.continue: متابعة
tenants.overrides.expires: وقت الانتهاء
tenants.overrides.never: دائم
tenants.overrides.expired: منتهٍ
tenants.overrides.no_class: لم تعد هذه الفئة موجودة في السياسة.
tenants.overrides.edit: تعديل
tenants.overrides.remove: إزالة
tenants.overrides.remove_question: إزالة الاستثناء في الفئة {{.Name}}؟
tenants.overrides.remove_effect: تعود حدود الجهة المعتادة فورًا، ويبقى ما استخدمته محسوبًا.
tenants.overrides.removed: أُزيل الاستثناء.
tenants.overrides.title: استثناء في الفئة {{.Name}}
tenants.overrides.lead: يكفي ملء ما يختلف. يحتفظ الحقل الفارغ بقيمته المعتادة، وتبقى الحدود الشاملة لجميع الفئات سارية.
tenants.overrides.without: "الحد المعتاد: {{.Amount}}."
tenants.overrides.with: "مع هذا الاستثناء: {{.Amount}}."
tenants.overrides.value: "{{.Field}}: {{.Value}}"
tenants.overrides.unchanged: كالمعتاد
tenants.overrides.also.user: تغيير حد كل مستخدم
tenants.overrides.also.key: تغيير حد كل مفتاح
tenants.overrides.terms: السبب والمدة
tenants.overrides.expires_help: "مدة مثل «7 أيام»، أو تاريخ مثل \u20662027-01-31\u2069."
tenants.overrides.lasts: يبقى ساريًا حتى يُزال.
tenants.overrides.ends: ينتهي في {{.At}}، ثم تعود الحدود المعتادة.
tenants.overrides.bad_expiry: "يُرجى كتابة مدة مثل «7 أيام»، أو تاريخ مثل \u20662027-01-31\u2069 أو \u20662027-01-31 18:00\u2069."
tenants.overrides.past_expiry: هذا الوقت قد مضى. يُرجى اختيار وقت لاحق أو ترك الحقل فارغًا.
tenants.overrides.needs_reason: يُرجى ذكر سبب حاجة الجهة إلى حدود خاصة.
tenants.overrides.save: حفظ الاستثناء
tenants.overrides.saved: حُفظ الاستثناء، وهو سارٍ الآن.
tenants.stale: "لم يُحفظ شيء، فقد تغيّرت إحدى القيم المعدَّلة بعد فتح هذه الصفحة. لاعتماد القيمة المكتوبة هنا يُرجى الحفظ مرة أخرى."
tenants.stale.value: "تغيّرت هذه القيمة إلى {{.Value}}."
tenants.stale.cleared: "أُزيلت هذه القيمة."
tenants.stale.removed: "لم يُحفظ شيء، فقد أُزيل هذا الاستثناء بعد فتح الصفحة. لإعادته يُرجى الحفظ مرة أخرى."
tenants.overrides.misfit: "لا يناسب الباقة"
tenants.limits.store_down: "حتى يعود مخزن العدادات."
tenants.limits.fallback: "في الوضع البديل حتى الساعة {{.Time}}"
