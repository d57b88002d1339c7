access.lead: من يمكنه استخدام لوحة التحكم وواجهة API الإدارية.
access.done: تم
access.signed_out: تم تسجيل الخروج.
access.throttled: محاولات غير ناجحة كثيرة. يُرجى إعادة المحاولة {{.When}}.
access.role.admin: مدير
access.role.support: دعم
access.column.user: المستخدم
access.column.last_sign_in: آخر تسجيل دخول
access.column.created: تاريخ الإنشاء
access.column.by: بواسطة
access.field.name: البريد الإلكتروني أو اسم المستخدم
access.field.password: كلمة المرور
access.field.current_password: كلمة المرور الحالية
access.field.new_password: كلمة المرور الجديدة
access.field.new_password_help: لا تقل عن 12 حرفًا. تكفي بضع كلمات غير مترابطة.
access.field.repeat_password: تأكيد كلمة المرور الجديدة
access.field.code: الرمز المكوّن من ستة أرقام
access.field.role: الدور
access.field.role_help: دور الدعم للاطلاع فقط دون القيم السرية، ودور المدير يتيح كل تعديل.
access.field.token_name: الاسم
access.field.token_name_help: يظهر هذا الاسم في سجل التدقيق مع كل إجراء يُنفَّذ بالرمز.

access.sign_in.title: تسجيل الدخول
access.sign_in.lead: لإدارة الحدود وتفسير الطلبات المرفوضة.
access.sign_in.submit: تسجيل الدخول
access.sign_in.sign_on: استخدام الدخول الموحّد
access.sign_in.code_lead: يُرجى إدخال الرمز الذي يعرضه تطبيق المصادقة لحسابك في فلج.
access.sign_in.recovery: تعذّر الدخول؟ يمكن لأحد المديرين إصدار رابط جديد من صفحة صلاحيات الوصول، أو بتنفيذ {{.Command}} على الخادم.
access.setup.title: مرحبًا بك في فلج
access.setup.lead: الخطوة الأولى إنشاء حساب المدير، ويمكن دعوة الآخرين لاحقًا.
access.setup.submit: إنشاء حساب المدير
access.setup.waiting_title: لم يكتمل إعداد فلج بعد
access.setup.waiting_lead: لا يوجد مدير بعد، ولا توجد كلمة مرور افتراضية.
access.setup.waiting_help: يُرجى فتح رابط الإعداد الذي عرضه الأمر {{.Command}} عند التشغيل. إن انتهت صلاحيته فإعادة تشغيل فلج تُصدر رابطًا جديدًا.
access.join.title: اختيار كلمة المرور
access.join.lead: سيكون تسجيل دخولك باسم {{.Name}}.
access.join.submit: حفظ وتسجيل الدخول
access.link_spent.title: لم يعد هذا الرابط صالحًا

access.account.password_lead: تغييرها يُنهي جلساتك على الأجهزة الأخرى.
access.account.change_password: تغيير كلمة المرور
access.account.password_changed: تم تغيير كلمة المرور وإنهاء جلساتك الأخرى.
access.account.no_password: تم تسجيل دخولك دون كلمة مرور. للحصول على واحدة، يمكن لمدير آخر إعادة تعيين حسابك.
access.two_step.title: التحقق بخطوتين
access.two_step.lead: يتطلب تسجيل الدخول رمزًا من تطبيق المصادقة أيضًا، فلا تكفي كلمة المرور إن سُرقت.
access.two_step.is_on: مفعّل
access.two_step.is_off: غير مفعّل
access.two_step.enable: تفعيل
access.two_step.disable: إيقاف
access.two_step.disable_lead: ستكفي كلمة المرور وحدها لتسجيل الدخول.
access.two_step.scan: 1. إضافة فلج إلى تطبيق المصادقة
access.two_step.scan_lead: بمسح الصورة، أو بإدخال المفتاح الظاهر تحتها.
access.two_step.qr: رمز QR لتطبيق المصادقة
access.two_step.confirm: 2. التأكيد
access.two_step.confirm_lead: بإدخال الرمز الذي يعرضه التطبيق الآن.
access.two_step.enabled: تم تفعيل التحقق بخطوتين.
access.two_step.disabled: تم إيقاف التحقق بخطوتين.

access.users.title: المستخدمون
access.users.invited: لم يتم بعد
access.users.invite_title: دعوة مستخدم
access.users.invite_lead: يُنشأ رابط يعمل مرة واحدة لتسليمه إلى صاحبه، ولا يرسل فلج أي بريد.
access.users.sign_on_help: عنوان البريد الإلكتروني يتيح الدخول الموحّد دون حاجة إلى الرابط.
access.users.invite: دعوة
access.users.link_title: رابط لمرة واحدة
access.users.link_help: يُرجى إرسال هذا الرابط إلى {{.Name}} بوسيلة خاصة لاختيار كلمة المرور. يعمل مرة واحدة حتى {{.Expires}}.
access.users.change_role: تغيير الدور
access.users.change_role_question: تغيير دور {{.Name}}؟
access.users.change_role_effect: تنتهي الجلسات الحالية، ويسري الدور الجديد عند تسجيل الدخول التالي.
access.users.role_changed: تم حفظ دور {{.Name}}.
access.users.reset: إعادة التعيين
access.users.reset_question: إعادة تعيين حساب {{.Name}}؟
access.users.reset_effect: تُحذف كلمة المرور ويُوقف التحقق بخطوتين وتنتهي الجلسات، ثم يُنشأ رابط لمرة واحدة لاختيار كلمة مرور جديدة.
access.users.remove: حذف
access.users.remove_question: حذف حساب {{.Name}}؟
access.users.remove_effect: تنتهي جلسات الحساب فورًا، وتبقى رموز API التي أنشأها صالحة حتى إبطالها.
access.users.removed: تم حذف حساب {{.Name}}.

access.tokens.title: رموز API
access.tokens.empty: لا توجد رموز API بعد
access.tokens.empty_help: يتيح الرمز للبرامج استخدام واجهة API الإدارية. أما مفاتيح API الخاصة بعملائك ففي صفحة الجهات.
access.tokens.issue_title: إنشاء رمز
access.tokens.issue: إنشاء
access.tokens.new_title: رمز {{.Name}}
access.tokens.new_help: يُرسل بعد {{.Header}}، أو يوضع في {{.Variable}} لاستخدامه من سطر الأوامر.
access.tokens.revoke: إبطال
access.tokens.revoke_question: إبطال الرمز {{.Name}}؟
access.tokens.revoke_effect: يتوقف فورًا كل ما يستخدم هذا الرمز، ولا يمكن التراجع عن ذلك.
access.tokens.revoked: تم إبطال الرمز.

access.audit.lead: كل تغيير ومن أجراه. لا يمكن تعديل القيود أو حذفها.
access.audit.time: الوقت
access.audit.action: التغيير
access.audit.subject: العنصر
access.audit.empty: لا توجد تغييرات
access.audit.empty_help: يجب أن يطابق اسم العنصر كاملًا. يمكن مسح التصفية واختيار عنصر من القائمة.

audit.setup_link_issued: إصدار رابط الإعداد
audit.sign_in_link_issued: إصدار رابط تسجيل الدخول
audit.user_set_up: إنشاء حساب المدير الأول
audit.user_invited: دعوة مستخدم
audit.user_reset: إعادة تعيين حساب
audit.user_role_changed: تغيير الدور
audit.user_removed: حذف مستخدم
audit.user_signed_in: تسجيل دخول
audit.user_password_set: تعيين كلمة المرور
audit.user_totp_enabled: تفعيل التحقق بخطوتين
audit.user_totp_disabled: إيقاف التحقق بخطوتين
audit.token_issued: إنشاء رمز API
audit.token_revoked: إبطال رمز API
audit.detail.name: الاسم
audit.detail.role: الدور
audit.detail.role.admin: مدير
audit.detail.role.support: دعم
audit.detail.method: الطريقة
audit.detail.method.password: كلمة المرور
audit.detail.method.totp: كلمة المرور والرمز
audit.detail.method.oidc: الدخول الموحّد
audit.detail.method.link: رابط لمرة واحدة

error.role_unknown: يجب أن يكون الدور مديرًا أو دعمًا.
error.user_not_found: لا يوجد مستخدم باسم {{.Name}}.
error.user_name_invalid: يُرجى إدخال بريد إلكتروني، أو اسم من حروف وأرقام ونقاط وشرطات دون مسافات، لا يتجاوز 120 حرفًا.
error.user_exists: يوجد مستخدم باسم {{.Name}}. يمكن إعادة تعيين حسابه لإصدار رابط جديد.
error.user_reset_self: لا يمكنك إعادة تعيين حسابك. يمكن تغيير كلمة المرور من صفحة حسابك.
error.user_last_admin: حساب {{.Name}} هو آخر حساب مدير. يجب أن يسجّل مدير آخر الدخول أولًا.
error.link_spent: استُخدم الرابط من قبل، أو استُبدل، أو انتهت صلاحيته.
error.already_set_up: يوجد مدير بالفعل. يُرجى تسجيل الدخول أو إعادة تعيين أحد الحسابات.
error.password_length: يجب أن يكون عدد أحرف كلمة المرور من {{.Min}} إلى {{.Max}}.
error.password_mismatch: كلمتا المرور غير متطابقتين. يُرجى إدخالهما من جديد.
error.password_wrong: كلمة المرور الحالية غير صحيحة.
error.sign_in_failed: الاسم أو كلمة المرور غير صحيحة.
error.sign_in_busy: محاولات تسجيل الدخول كثيرة الآن. يُرجى إعادة المحاولة بعد قليل.
error.signed_out: انتهت جلستك. يُرجى تسجيل الدخول من جديد.
error.code_wrong: الرمز غير صحيح أو استُخدم من قبل. يُرجى انتظار الرمز التالي والتحقق من ساعة الهاتف.
error.sign_on_failed: لم يكتمل الدخول الموحّد. يُرجى إعادة المحاولة، والسبب مدوَّن في سجل الخادم.
error.sign_on_unknown_user: لا يوجد مستخدم بالعنوان {{.Email}}. يمكن لأحد المديرين دعوة هذا العنوان.
error.token_unknown: رمز API غير موجود، وربما أُبطل.
error.token_name_invalid: يجب أن يكون عدد أحرف اسم الرمز من 1 إلى {{.Max}}.
error.token_exists: يوجد رمز باسم {{.Name}}. يُرجى اختيار اسم آخر أو إبطال ذلك الرمز.
